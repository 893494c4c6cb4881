//! The `podgraft` command.

fn main() -> std::process::ExitCode {
    podgraft::run(std::env::args_os())
}
