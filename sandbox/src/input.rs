//! Presses, in the order in which they happened.
//!
//! `ButtonInput` keeps one press a frame and the cursor's last place, which loses clicks and drags on a slow machine.

use bevy::input::{ButtonState, InputSystems};
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowEvent};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Press>()
        .init_resource::<Screen>()
        .init_resource::<Cursor>()
        .add_systems(PreUpdate, read_presses.in_set(InputSystems))
        .add_systems(Update, grab_cursor.run_if(resource_changed::<Screen>));
}

/// What the mouse and keys are for at the moment.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Screen {
    #[default]
    Help,
    World,
    Inventory,
}

/// Where the cursor is, in the interface's own units.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub(crate) struct Cursor(pub(crate) Vec2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    Key(KeyCode),
    Down(MouseButton),
    Up(MouseButton),
    /// 1 away from the player, and -1 towards them.
    Wheel(isize),
}

/// An input, with the screen and the cursor as they were at the time.
#[derive(Message, Clone, Copy, Debug)]
pub(crate) struct Press {
    pub(crate) input: Input,
    pub(crate) screen: Screen,
    pub(crate) cursor: Vec2,
}

impl Press {
    pub(crate) fn key(&self) -> Option<KeyCode> {
        if let Input::Key(key) = self.input { Some(key) } else { None }
    }

    pub(crate) fn on(&self, screen: Screen) -> Option<Input> {
        (self.screen == screen).then_some(self.input)
    }
}

fn read_presses(
    mut events: MessageReader<WindowEvent>,
    mut presses: MessageWriter<Press>,
    mut screen: ResMut<Screen>,
    mut cursor: ResMut<Cursor>,
    scale: Res<UiScale>,
) {
    for event in events.read() {
        let input = match event {
            WindowEvent::KeyboardInput(key) if key.state.is_pressed() && !key.repeat => Input::Key(key.key_code),
            WindowEvent::MouseButtonInput(mouse) if mouse.state == ButtonState::Pressed => Input::Down(mouse.button),
            WindowEvent::MouseButtonInput(mouse) => Input::Up(mouse.button),
            WindowEvent::MouseWheel(wheel) if wheel.y != 0.0 => Input::Wheel(wheel.y.signum() as isize),
            WindowEvent::CursorMoved(moved) => {
                cursor.0 = moved.position / scale.0;
                continue;
            }
            WindowEvent::KeyboardFocusLost(_) if *screen == Screen::World => Input::Key(KeyCode::Escape),
            _ => continue,
        };
        match next_screen(*screen, input) {
            Some(next) => *screen = next,
            None => _ = presses.write(Press { input, screen: *screen, cursor: cursor.0 }),
        }
    }
}

fn next_screen(screen: Screen, input: Input) -> Option<Screen> {
    match (screen, input) {
        (Screen::Inventory, Input::Key(KeyCode::Tab | KeyCode::Escape)) => Some(Screen::World),
        (Screen::Help, Input::Key(KeyCode::KeyH | KeyCode::Escape) | Input::Down(_)) => Some(Screen::World),
        (_, Input::Key(KeyCode::Tab)) => Some(Screen::Inventory),
        (_, Input::Key(KeyCode::KeyH | KeyCode::Escape)) => Some(Screen::Help),
        _ => None,
    }
}

fn grab_cursor(screen: Res<Screen>, mut cursor: Single<&mut CursorOptions>) {
    cursor.visible = *screen != Screen::World;
    cursor.grab_mode = if cursor.visible { CursorGrabMode::None } else { CursorGrabMode::Locked };
    debug!("screen: {:?}", *screen);
}
