//! The macros that turn isl's C functions into methods.

use super::failure;
use crate::refusal::Result;
use std::ffi::{CStr, c_char};

pub type Raw = usize;

/// A value that can be handed to isl, either for good (`take`) or on loan (`keep`).
pub trait Argument: Sized {
    type C;
    fn keep(self) -> Self::C;
    fn take(self) -> Self::C {
        self.keep()
    }
    /// Whether it stands for an earlier failure.
    fn is_null(&self) -> bool {
        false
    }
}

pub trait Answer {
    type C;
    /// What isl answers when it fails.
    const FAILED: Self::C;
    fn from_c(answer: Self::C) -> Self;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dim {
    Param = 1,
    In = 2,
    /// Also the dimensions of a set.
    Out = 3,
    Div = 4,
}

macro_rules! plain_arguments {
    ($($rust:ty => $c:ty),*) => {$(
        impl Argument for $rust {
            type C = $c;
            fn keep(self) -> $c {
                self as $c
            }
        }
    )*};
}
plain_arguments!(Dim => i32, usize => u32, i64 => i64);

impl Answer for Result<bool> {
    type C = i32;
    const FAILED: i32 = -1;
    fn from_c(answer: i32) -> Self {
        if answer < 0 { Err(failure()) } else { Ok(answer > 0) }
    }
}

impl Answer for Result<usize> {
    type C = i32;
    const FAILED: i32 = -1;
    fn from_c(answer: i32) -> Self {
        usize::try_from(answer).map_err(|_| failure())
    }
}

/// Text that isl goes on owning.
impl Answer for Result<String> {
    type C = *const c_char;
    const FAILED: Self::C = std::ptr::null();
    fn from_c(text: *const c_char) -> Self {
        match text.is_null() {
            true => Err(failure()),
            false => Ok(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()),
        }
    }
}

/// Text that isl allocated for the caller.
pub struct Printed(pub Result<String>);

impl Answer for Printed {
    type C = *const c_char;
    const FAILED: Self::C = std::ptr::null();
    fn from_c(text: *const c_char) -> Self {
        unsafe extern "C" {
            fn free(memory: *const c_char);
        }
        let copy = Answer::from_c(text);
        unsafe { free(text) };
        Self(copy)
    }
}

macro_rules! handles {
    ($($name:ident = $c:literal),* $(,)?) => {$(
        pub struct $name(Raw, std::marker::PhantomData<*mut ()>);

        impl $name {
            pub(super) fn from_raw(raw: Raw) -> Self {
                Self(raw, std::marker::PhantomData)
            }
        }

        impl Argument for &$name {
            type C = Raw;
            fn keep(self) -> Raw {
                self.0
            }
            fn is_null(&self) -> bool {
                self.0 == 0
            }
            fn take(self) -> Raw {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_copy")]
                    fn copy(object: Raw) -> Raw;
                }
                // Not every type's copy function expects the null object.
                if self.0 == 0 { 0 } else { unsafe { copy(self.0) } }
            }
        }

        impl Answer for $name {
            type C = Raw;
            const FAILED: Raw = 0;
            fn from_c(raw: Raw) -> Self {
                Self::from_raw(raw)
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                Self::from_raw(self.take())
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_free")]
                    fn free(object: Raw) -> Raw;
                }
                unsafe { free(self.0) };
            }
        }
    )*};
}

/// Binds `isl_TYPE_NAME` as the method `NAME`. `take` and `keep` are isl's ownership annotations.
macro_rules! methods {
    ($type:ident = $c:literal: $($mode:ident $name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {
        impl $type {$(
            pub fn $name(&self, $($argument: $kind),*) -> $answer {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_", stringify!($name))]
                    fn call(this: Raw, $($argument: <$kind as Argument>::C),*) -> <$answer as Answer>::C;
                }
                if self.is_null() $(|| Argument::is_null(&$argument))* || super::is_exhausted() {
                    return Answer::from_c(<$answer as Answer>::FAILED);
                }
                Answer::from_c(unsafe { call(Argument::$mode(self), $(Argument::$mode($argument)),*) })
            }
        )*}
    };
}

/// Binds isl functions that have no receiver.
macro_rules! constructors {
    ($type:ident = $c:literal: $($name:ident($($argument:ident: $kind:ty),*);)*) => {
        impl $type {$(
            pub fn $name($($argument: $kind),*) -> Self {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_", stringify!($name))]
                    fn call($($argument: <$kind as Argument>::C),*) -> Raw;
                }
                if $(Argument::is_null(&$argument))||* {
                    return Self::from_raw(0);
                }
                Self::from_raw(unsafe { call($(Argument::take($argument)),*) })
            }
        )*}
    };
}

/// Stands for the thread's context in an argument list.
pub struct Here;

impl Argument for Here {
    type C = Raw;
    fn keep(self) -> Raw {
        super::current()
    }
}
