//! Presses, in the order in which they happened.
//!
//! `ButtonInput` keeps one press a frame and the cursor's last place, which loses clicks and drags on a slow machine.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::{ButtonState, InputSystems};
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowEvent};
use bevy_bandolier::prelude::*;

use crate::Options;

const MAX_CHAT_CHARS: usize = 200;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Press>()
        .init_resource::<Screen>()
        .init_resource::<Cursor>()
        .init_resource::<Draft>()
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
    Chat,
}

/// The line of chat that is being typed.
#[derive(Resource, Default)]
pub(crate) struct Draft(pub(crate) String);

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
    (scale, options): (Res<UiScale>, Res<Options>),
    (mut draft, mut chat): (ResMut<Draft>, MessageWriter<ToServer<ChatRequest>>),
) {
    for event in events.read() {
        if *screen == Screen::Chat {
            if let WindowEvent::KeyboardInput(key) = event
                && let Some(line) = type_key(&mut draft.0, key)
            {
                *screen = Screen::World;
                if !line.trim().is_empty() {
                    chat.write(ToServer(ChatRequest(line)));
                }
            }
            continue;
        }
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
        match next_screen(*screen, input, options.connect.is_some()) {
            Some(next) => *screen = next,
            None => _ = presses.write(Press { input, screen: *screen, cursor: cursor.0 }),
        }
    }
}

/// Returns the line once it is finished, which is empty if it was given up.
fn type_key(draft: &mut String, key: &KeyboardInput) -> Option<String> {
    match &key.logical_key {
        _ if !key.state.is_pressed() => {}
        Key::Enter if !key.repeat => return Some(std::mem::take(draft)),
        Key::Escape => {
            draft.clear();
            return Some(String::new());
        }
        Key::Backspace => _ = draft.pop(),
        _ => {
            let room = MAX_CHAT_CHARS.saturating_sub(draft.chars().count());
            draft.extend(key.text.as_deref().unwrap_or_default().chars().filter(|it| !it.is_control()).take(room));
        }
    }
    None
}

fn next_screen(screen: Screen, input: Input, has_chat: bool) -> Option<Screen> {
    match (screen, input) {
        (Screen::World, Input::Key(KeyCode::Enter | KeyCode::NumpadEnter)) if has_chat => Some(Screen::Chat),
        (Screen::Inventory, Input::Key(KeyCode::Tab | KeyCode::Escape)) => Some(Screen::World),
        (Screen::Help, Input::Key(KeyCode::KeyH | KeyCode::Escape) | Input::Down(_)) => Some(Screen::World),
        (_, Input::Key(KeyCode::Tab)) => Some(Screen::Inventory),
        (_, Input::Key(KeyCode::KeyH | KeyCode::Escape)) => Some(Screen::Help),
        _ => None,
    }
}

fn grab_cursor(screen: Res<Screen>, mut cursor: Single<&mut CursorOptions>) {
    cursor.visible = !matches!(*screen, Screen::World | Screen::Chat);
    cursor.grab_mode = if cursor.visible { CursorGrabMode::None } else { CursorGrabMode::Locked };
    debug!("screen: {:?}", *screen);
}
