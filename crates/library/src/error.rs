//! The error of one part of an input.

use std::fmt;

use isascope_analysis::cycles::NoBounds;
use isascope_analysis::memory::{GivenArgument, NotFollowed};
use isascope_model::{Kind, Origin};
use isascope_results::diagnostic::{Diagnostic, Level};

/// A part of the input that could not be read or decoded. The other parts are not affected.
#[derive(Debug)]
pub struct Error(Box<(Origin, Cause)>);

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Container(#[from] isascope_containers::Cause),
    #[error(transparent)]
    Sass(#[from] isascope_sass::Error),
    #[error(transparent)]
    Ptx(#[from] isascope_ptx::Error),
    #[error(transparent)]
    Amdgpu(#[from] isascope_amdgpu::Error),
    #[error("which registers its instructions use is not known")]
    NoRegisters,
    #[error(transparent)]
    NotFollowed(#[from] NotFollowed),
    #[error(transparent)]
    NoBounds(#[from] NoBounds),
    #[error("{0} names no argument of the kernel")]
    NoArgument(GivenArgument),
    #[error("it is given as a profile, and has no launch")]
    NoProfile,
    #[error("the profile lacks some of the kernel's instructions")]
    Gaps,
    #[error("{kernel}: {cause}")]
    Misplaced { kernel: String, cause: isascope_analysis::profile::Misplaced },
    #[error("the report has a launch of {0}, and its cubin has no such kernel")]
    NotInCubin(String),
    #[error("the profile of {kernel} is of other code than that in {how}")]
    OtherCode { kernel: String, how: String },
    #[error("the profile is of other code: no input has {0}, or another kernel of it")]
    NoCodeForProfile(String),
    #[error("the profile of {kernel} fits {count} kernels with the same code")]
    AmbiguousProfile { kernel: String, count: usize },
    #[error("PTX has no waits until it is compiled")]
    NoWaits,
    #[error("{kernel}: {cause}")]
    TooLarge { kernel: String, cause: isascope_analysis::TooLarge },
    #[error("{} is not machine code, so it cannot be disassembled", .0.name().to_uppercase())]
    NotMachineCode(Kind),
}

impl Error {
    #[doc(hidden)]
    pub fn new(origin: &Origin, cause: impl Into<Cause>) -> Self {
        Self(Box::new((origin.clone(), cause.into())))
    }

    /// The part that is at fault.
    pub fn origin(&self) -> &Origin {
        &self.0.0
    }

    #[doc(hidden)]
    pub fn cause(&self) -> &Cause {
        &self.0.1
    }

    /// What the user can do about it, if there is anything to suggest.
    pub fn help(&self) -> Option<&'static str> {
        match self.cause() {
            Cause::Container(cause) => cause.help(),
            Cause::Sass(cause) => cause.help(),
            Cause::Amdgpu(cause) => cause.help(),
            Cause::NoRegisters | Cause::NotFollowed(NotFollowed::NoRegisters) => Some(
                "that needs the bits of code for sm_70 or later: give the binary, or text that has them",
            ),
            Cause::NoArgument(_) => {
                Some("a cubin records no names, so give the argument's place from 0")
            }
            Cause::NoWaits => Some("give the cubin"),
            Cause::Gaps => Some("give the code object beside it"),
            Cause::OtherCode { .. } | Cause::NoCodeForProfile(_) => {
                Some("give the build that was profiled, or the profile alone")
            }
            Cause::AmbiguousProfile { .. } => {
                Some("give the .ncu-rep file, which names its kernels exactly")
            }
            Cause::NoProfile
            | Cause::NotFollowed(_)
            | Cause::NoBounds(_)
            | Cause::Misplaced { .. }
            | Cause::NotInCubin(_)
            | Cause::Ptx(_)
            | Cause::TooLarge { .. }
            | Cause::NotMachineCode(_) => None,
        }
    }
}

impl From<isascope_containers::Error> for Error {
    fn from(error: isascope_containers::Error) -> Self {
        Self::new(&error.origin, error.cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin(), self.cause())
    }
}

impl std::error::Error for Error {}

impl From<&Error> for Diagnostic {
    fn from(error: &Error) -> Self {
        let (origin, help) = (Some(error.origin().clone()), error.help().map(str::to_owned));
        Self { origin, help, ..Self::new(Level::Error, error.cause().to_string()) }
    }
}

/// What keeps a whole call from being carried out.
pub fn refusal(error: impl fmt::Display) -> Diagnostic {
    Diagnostic::new(Level::Error, format!("{error:#}"))
}
