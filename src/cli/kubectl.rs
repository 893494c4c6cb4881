//! Running as `kubectl podgraft`. kubectl finds a plugin, and its completer, by the executable's name.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use clap::Arg;

use super::help;

/// The last line of an answer: whether the shell should also offer file names.
const WITH_FILES: &str = ":0\n";
const WITHOUT_FILES: &str = ":4\n";

fn is_called(arguments: &[OsString], name: &str) -> bool {
    arguments.first().and_then(|program| Path::new(program).file_stem()).is_some_and(|stem| stem == name)
}

pub fn program_name(arguments: &[OsString]) -> &'static str {
    if is_called(arguments, "kubectl-podgraft") { "kubectl podgraft" } else { "podgraft" }
}

/// The candidates for the last word, if this is a call of the completer.
pub fn complete(arguments: &[OsString]) -> Option<String> {
    if !is_called(arguments, "kubectl_complete-podgraft") {
        return None;
    }
    let words: Vec<String> = arguments[1..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let (typed, before) = words.split_last().map_or(("", [].as_slice()), |(typed, before)| (typed, before));
    let mut root = help::definition();
    root.build();
    let describe = |text: Option<&clap::builder::StyledStr>| text.map(ToString::to_string).unwrap_or_default();
    let values = |argument: &Arg| {
        argument.get_possible_values().iter().map(|v| (v.get_name().to_owned(), describe(v.get_help()))).collect()
    };

    let candidates: Vec<(String, String)> = match before.first().and_then(|name| root.find_subcommand(name)) {
        None => root
            .get_subcommands()
            .map(|command| (command.get_name().to_owned(), describe(command.get_about())))
            .collect(),
        Some(command) => {
            let spellings = |flag: &Arg| {
                [flag.get_long().map(|long| format!("--{long}")), flag.get_short().map(|short| format!("-{short}"))]
            };
            let awaits_value =
                |flag: &&Arg| flag.get_action().takes_values() && spellings(flag).contains(&before.last().cloned());
            match command.get_arguments().find(awaits_value) {
                None if typed.starts_with('-') => command
                    .get_arguments()
                    .filter(|flag| !flag.is_hide_set())
                    .filter_map(|flag| Some((format!("--{}", flag.get_long()?), describe(flag.get_help()))))
                    .collect(),
                flag => flag.or(command.get_positionals().next()).map(values).unwrap_or_default(),
            }
        }
    };
    let mut answer = String::new();
    for (word, help) in candidates.iter().filter(|(word, _)| word.starts_with(typed)) {
        let _ = writeln!(answer, "{}", format!("{word}\t{help}").trim_end());
    }
    Some(answer + if candidates.is_empty() { WITH_FILES } else { WITHOUT_FILES })
}
