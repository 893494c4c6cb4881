//! Streams, Lists, object identity, and where each kind keeps its templates.

mod kinds;
mod list;
mod locate;
mod object;
pub mod operators;
mod path_pattern;
mod source;
mod template;
pub mod united;
mod unreadable;

pub use kinds::{KRUISE_GROUP, Kind, KindInfo, Lifetime};
pub use list::{Chunk, Part};
pub use locate::{Located, Place, subject_in_string};
pub use object::{Id, LOCAL_CONFIG, Object, Placement, Reach};
pub use operators::CustomKind;
pub use path_pattern::PathPattern;
pub use source::{Parsed, Source, all_chunks};
pub use template::{OPT_OUT, Template, copy_podgraft_marks, opts_out};
pub use unreadable::lfs_pointer_size;
