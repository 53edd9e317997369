//! The `solve` command.

use super::{Output, Session};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _session: &Session) -> Result<Output> {
        match self {}
    }
}
