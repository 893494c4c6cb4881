//! What is said on the terminal: diagnostics, progress and colour.

pub mod diagnostics;
mod progress;
mod reminder;

pub use progress::Progress;
pub use reminder::remind_if_slow;

use super::args::Colour;

/// Whether to colour what goes to a stream. `auto` follows NO_COLOR and CLICOLOR_FORCE.
pub fn is_coloured(colour: Colour, stream: &impl anstream::stream::RawStream) -> bool {
    match colour {
        Colour::Auto => anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never,
        chosen => chosen == Colour::Always,
    }
}
