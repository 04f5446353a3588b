//! What expressions read. Rules, fixes and the editor share this one resolver.
//!
//! [`Owners::sites`] finds the values that hold expressions, `Run::follow` says what each segment
//! of a path names, `Run::read` what the whole path reads, and `Run::resolve` gives a value's text.

mod deployed;
mod misreads;
mod missing;
mod names;
mod pasted;
mod path;
mod possible;
mod reads;
mod sites;
mod suggestions;
mod trace;
mod value;

pub use misreads::{Misread, MisreadKind};
pub use missing::Missing;
pub use names::DeployedNoun;
pub(super) use names::Names;
pub use names::{Listing, Member, Noun};
pub use path::{Link, Position, Trail};
pub use possible::Possible;
pub use reads::Read;
pub use sites::{Owners, Site};
pub use suggestions::{Suggestion, is_plain};
pub use trace::Trace;
pub(super) use trace::{Origin, Tracer};
pub use value::{Certainty, Resolved};
