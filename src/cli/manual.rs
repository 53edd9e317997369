//! Shell completions and the command reference, both generated from the command line itself.

use clap::CommandFactory;
use qgibbs_support::error::Result;
use serde_json::json;

use super::{Arguments, Output};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  qgibbs completions bash > ~/.local/share/bash-completion/completions/qgibbs"
    )]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Print the help of every command, as Markdown
    #[command(after_help = "Example:\n  qgibbs reference > docs/commands.md")]
    Reference,
}

impl Command {
    pub(super) fn run(self) -> Result<Output> {
        let mut program = Arguments::command().term_width(110);
        let text = match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut program, "qgibbs", &mut script);
                String::from_utf8_lossy(&script).into_owned()
            }
            Self::Reference => {
                program.build();
                format!(
                    "# Commands\n\n`qgibbs reference` writes this page.\n{}",
                    sections(&mut program)
                )
            }
        };
        Output::new(&text, &json!({ "text": text }))
    }
}

fn sections(command: &mut clap::Command) -> String {
    let name = command.get_bin_name().unwrap_or("qgibbs").to_owned();
    // The options that every command shares stand once, at the top.
    let mut shown = command.clone().mut_args(|argument| {
        let repeated = argument.is_global_set() && name != "qgibbs";
        if repeated { argument.hide(true) } else { argument }
    });
    let own =
        format!("\n## `{name}`\n\n```text\n{}\n```\n", shown.render_help().to_string().trim_end());
    let inner = command.get_subcommands_mut().filter(|inner| inner.get_name() != "help");
    inner.map(sections).fold(own, |all, section| all + &section)
}
