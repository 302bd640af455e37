//! `rigfarm completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

const EXAMPLES: &str = "\
Examples:
  rigfarm completions bash > ~/.local/share/bash-completion/completions/rigfarm
  rigfarm completions zsh > ~/.zfunc/_rigfarm
  rigfarm completions fish > ~/.config/fish/completions/rigfarm.fish
  rigfarm completions powershell >> $PROFILE";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell to write for
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut crate::cli::Arguments::command(),
        "rigfarm",
        &mut script,
    );
    console::write_stdout(&script)?;
    Ok(Exit::Done)
}
