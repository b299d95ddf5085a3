//! Chat: to everyone, to a group, and from the server. A line that starts with `/` is a command.

use bandolier::support::printable;
use bandolier::{GroupId, PlayerId, Tick, Ticks};
use bandolier_net::To;
use bandolier_net::chat::{ChatChannel, ChatLine, ChatRequest};

use super::{Caller, Service};
use crate::Simulation;

const MAX_CHARS: usize = 300;
/// A player earns a line in this time, two seconds, and can save up [`BURST`] of them.
const LINE_COST: Ticks = Ticks(100);
const BURST: u64 = 5;
/// Of an answer in chat. A notice has a limit of its own, and a long list is for the console.
const MAX_ANSWER_LINES: usize = 40;

impl<G: Simulation> Service<G> {
    /// Says something to everyone, as the server.
    pub fn announce(&mut self, text: &str) {
        self.send_line(To::All, None, ChatChannel::All, text);
    }

    /// Says something to one player, as the server. Each line of the text is a line of chat.
    pub fn tell(&mut self, player: PlayerId, text: &str) {
        for line in text.lines().take(MAX_ANSWER_LINES) {
            self.send_line(To::Player(player), None, ChatChannel::Private, line);
        }
    }

    pub(super) fn tell_group(&mut self, group: GroupId, speaker: Option<PlayerId>, text: &str) {
        if let Some(speaker) = speaker {
            tracing::info!("{} says to group {}: {}", self.label(speaker), group.0, printable(text));
        }
        let online = self.game.engine().online().iter().copied();
        for member in online.filter(|&player| self.group_of(player) == group).collect::<Vec<_>>() {
            self.send_line(To::Player(member), speaker, ChatChannel::Group, text);
        }
    }

    pub(super) fn group_of(&self, player: PlayerId) -> GroupId {
        self.game.engine().player(player).map_or(GroupId::NONE, |player| player.profile().group)
    }

    pub(super) fn take_chat(&mut self) {
        if !self.policy.has_chat {
            return;
        }
        for (player, ChatRequest(text)) in self.server.mailbox().requests() {
            if let Err(reason) = self.hear(player, text.trim()) {
                self.tell(player, &reason);
            }
        }
    }

    fn hear(&mut self, player: PlayerId, text: &str) -> Result<(), String> {
        if !self.is_admin(Caller::Player(player)) {
            self.pay_for_line(player)?;
            if text.chars().count() > MAX_CHARS {
                return Err(format!("a line can have at most {MAX_CHARS} characters"));
            }
        }
        if let Some(command) = text.strip_prefix('/') {
            let answer = self.call(Caller::Player(player), command, None).without_waiting();
            self.tell(player, &answer);
        } else if !text.is_empty() {
            self.check_not_muted(player)?;
            tracing::info!("{} says: {}", self.label(player), printable(text));
            self.send_line(To::All, Some(player), ChatChannel::All, text);
        }
        Ok(())
    }

    /// The debt outlasts a connection, so joining again buys nothing.
    fn pay_for_line(&mut self, player: PlayerId) -> Result<(), String> {
        let (now, cost) = (self.game.engine().now(), u64::from(LINE_COST.0));
        let paid_by = self.chat_debts.entry(player).or_insert(now);
        if paid_by.0 > now.0 + (BURST - 1) * cost {
            return Err("you are typing too fast".to_owned());
        }
        *paid_by = Tick(paid_by.0.max(now.0) + cost);
        Ok(())
    }

    fn send_line(&mut self, to: To, speaker: Option<PlayerId>, channel: ChatChannel, text: &str) {
        let speaker = speaker.map(|player| (player, self.game.name(player).to_owned()));
        let line = ChatLine::new(speaker, channel, printable(text).into_owned());
        if let Err(error) = self.server.mailbox_mut().notify(to, &line) {
            tracing::warn!("a line of chat was not sent: {error}");
        }
    }
}
