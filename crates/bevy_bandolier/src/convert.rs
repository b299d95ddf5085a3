//! Bevy and the rules use different versions of `glam`, so their vectors are different types.

use bevy::math::{Quat, Vec3};

/// Turns a value of the rules, such as the position in an event, into Bevy's type.
pub trait ToBevy {
    /// Bevy's type.
    type Output;

    /// The same value, exactly.
    fn to_bevy(self) -> Self::Output;
}

/// Turns one of Bevy's values into the type that the rules take.
pub trait ToRules {
    /// The rules' type.
    type Output;

    /// The same value, exactly.
    fn to_rules(self) -> Self::Output;
}

macro_rules! convert {
    ($($name:ident),*) => {$(
        impl ToBevy for bandolier::$name {
            type Output = $name;

            fn to_bevy(self) -> $name {
                $name::from_array(self.to_array())
            }
        }

        impl ToRules for $name {
            type Output = bandolier::$name;

            fn to_rules(self) -> bandolier::$name {
                bandolier::$name::from_array(self.to_array())
            }
        }
    )*};
}

convert!(Vec3, Quat);
