use std::process::ExitCode;

fn main() -> ExitCode {
    qgibbs::run_command_line(std::env::args_os())
}
