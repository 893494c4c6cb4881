//! `${{ … }}`: expressions in CEL, inside the strings of a policy.
//!
//! `find` cuts a string into text and expressions, `program` compiles and runs one expression, and `tree` does both for
//! a whole mapping. `functions` and `budget` keep any expression short in time and small in memory.

mod budget;
mod convert;
pub mod find;
mod functions;
mod prepare;
mod program;
mod shortcut;
mod tree;

pub use prepare::Declared;
pub use tree::{Expansion, Fault, Tree};

use crate::value::Text;

/// Why an expression gives no result.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Invalid {
        message: String,
        hint: String,
    },
    /// It uses this value, which is declared and has nothing in it.
    NoValue(Text),
}

impl Problem {
    fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Problem {
        Problem::Invalid { message: message.into(), hint: hint.into() }
    }
}
