//! What `before` handlers are asked: attempts, damage, projectiles and logins.
//!
//! Plugins are asked in the order of their names, and the first veto stands. Each sees the edits of those before it.

use bandolier::{
    Account, Attempt, Damage, DamageTable, Event, Hooks, Player, Projectile, TICK, Tick, Vec3, Verdict, View,
};
use bandolier_server::json::{self, Naming, Object, short};
use mlua::{Table, Value};
use serde_json::{Value as Json, json};

use super::Runtime;
use crate::host::{Host, World};
use crate::options::OnError;
use crate::plugin::Returned;
use crate::topic::Topic;
use crate::value;

const MAX_REASON_CHARS: usize = 300;
const OUT_OF_ORDER: &str = "a plugin that must allow this is out of order";

/// A field that a handler may change, and the most that it may be. These are the limits of an item file.
#[derive(Clone, Copy)]
enum Field {
    Number(f64),
    Vector(f64),
}

const DAMAGE_FIELDS: &[(&str, Field)] = &[("amount", Field::Number(u32::MAX as f64))];
const PROJECTILE_FIELDS: &[(&str, Field)] = &[
    ("velocity", Field::Vector(1000.0)),
    ("fuse", Field::Number(86_400.0)),
    ("range", Field::Number(1000.0)),
    ("power", Field::Number(1000.0)),
];

/// With the reason, if there is one.
struct Veto(Option<String>);

impl Runtime {
    /// The error is for the player to read.
    pub(crate) fn check_login(&mut self, host: &mut dyn Host, account: Account, name: &str) -> Result<(), String> {
        let Some(topic) = self.asked_about("login") else { return Ok(()) };
        self.follow(host);
        let seat = host.engine().player_of_account(account).map(|player| self.shared.roster.label(player));
        let fields = json!({ "attempt": "login", "name": name, "account": account.to_string(), "player": seat });
        let answer = self.ask(topic, &mut object(fields), &[], World::BetweenTicks(host));
        self.flush(host);
        answer.map_err(|Veto(reason)| reason.unwrap_or_else(|| "this server doesn't let you join".to_owned()))
    }

    /// The topic of a question, if any plugin has a say in it.
    fn asked_about(&self, name: &str) -> Option<Topic> {
        Topic::question(name).filter(|&topic| self.wanted[topic.0])
    }

    fn ask_mid_tick(
        &mut self,
        topic: Topic,
        fields: &mut Object,
        editable: &[(&str, Field)],
        view: &View<'_>,
    ) -> Result<(), Veto> {
        self.shared.tick = view.now();
        self.ask(topic, fields, editable, World::MidTick(*view))
    }

    fn ask(
        &mut self,
        topic: Topic,
        fields: &mut Object,
        editable: &[(&str, Field)],
        mut world: World<'_>,
    ) -> Result<(), Veto> {
        for plugin in self.plugins.iter_mut().filter(|plugin| plugin.guards(topic)) {
            let mut has_failed = !plugin.is_on();
            for handler in plugin.handlers(topic).to_vec() {
                let read = |returned| read_answer(returned, fields, editable);
                match plugin.try_run(&handler, Some(fields), &mut self.shared, world.reborrow(), read) {
                    Ok(answer) => fields.extend(answer?),
                    Err(failure) => {
                        plugin.fail(failure, &mut self.shared);
                        has_failed = true;
                    }
                }
            }
            if has_failed && plugin.state.options.limits.on_error == OnError::Refuse && can_be_vetoed(fields) {
                return Err(Veto(Some(OUT_OF_ORDER.to_owned())));
            }
        }
        Ok(())
    }
}

#[deny(clippy::missing_trait_methods)]
impl Hooks for Runtime {
    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
        let Some(topic) = self.asked_about(attempt.name()) else { return Verdict::Allow };
        let mut fields = json::attempt(player.id(), attempt, view, &self.shared.roster.naming(&World::MidTick(*view)));
        let Err(Veto(reason)) = self.ask_mid_tick(topic, &mut fields, &[], view) else { return Verdict::Allow };
        self.veto_reason = reason;
        Verdict::Veto
    }

    fn veto_reason(&mut self) -> Option<String> {
        self.veto_reason.take()
    }

    fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        let Some(topic) = self.asked_about("damage") else { return Verdict::Allow };
        let event = Event::Damaged(damage.clone());
        let mut fields = json::event(view.now(), &event, &self.shared.roster.naming(&World::MidTick(*view)));
        fields.remove("event");
        fields.insert("attempt".to_owned(), "damage".into());
        if self.ask_mid_tick(topic, &mut fields, DAMAGE_FIELDS, view).is_err() {
            return Verdict::Veto;
        }
        damage.amount = fields["amount"].as_f64().map_or(damage.amount, |amount| amount.round() as u32);
        Verdict::Allow
    }

    fn projectile_spawned(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        let Some(topic) = self.asked_about("projectile") else { return };
        let blast = projectile.blast.as_deref().or(view.catalog()[projectile.item].blast()).cloned();
        let world = World::MidTick(*view);
        let naming = self.shared.roster.naming(&world);
        let before = object(json!({
            "tick": view.now(),
            "attempt": "projectile",
            "player": naming.player(thrower.id()),
            "item": naming.item(projectile.item),
            "projectile": naming.projectile(projectile.id),
            "at": short(json!(projectile.flight.position)),
            "velocity": short(json!(projectile.flight.velocity)),
            "fuse": projectile.ends_at.map(|end| Tick(end.0.saturating_sub(view.now().0)).seconds()),
            "range": short(json!(blast.as_ref().map(|blast| blast.range))),
            "power": 1.0,
        }));
        let mut after = before.clone();
        _ = self.ask_mid_tick(topic, &mut after, PROJECTILE_FIELDS, view);

        let edited = |key: &str| Some(&after[key]).filter(|&value| *value != before[key]);
        if let Some(Ok(velocity)) = edited("velocity").cloned().map(serde_json::from_value::<Vec3>) {
            projectile.flight.velocity = velocity;
        }
        if let Some(seconds) = edited("fuse").and_then(Json::as_f64) {
            projectile.ends_at = Some(Tick(view.now().0 + ((seconds / TICK.as_secs_f64()).round() as u64).max(1)));
        }
        let [range, power] = ["range", "power"].map(|key| edited(key).and_then(Json::as_f64).map(|it| it as f32));
        if let Some(mut blast) = blast.filter(|_| range.is_some() || power.is_some()) {
            blast.range = range.unwrap_or(blast.range);
            blast.damage = DamageTable::from_fn(|kind| blast.damage[kind] * power.unwrap_or(1.0));
            projectile.blast = Some(Box::new(blast));
        }
    }
}

/// A projectile has left the hand, so it is too late.
fn can_be_vetoed(fields: &Object) -> bool {
    fields["attempt"] != "projectile"
}

/// A handler's veto or its edits, unless it has given something that makes no sense.
fn read_answer(
    returned: Returned,
    fields: &Object,
    editable: &[(&str, Field)],
) -> Result<Result<Object, Veto>, String> {
    match returned.values {
        (Value::Nil, Value::String(_)) => {
            Err("it returned `nil` and a reason: return `false` to veto, or `true` to allow".to_owned())
        }
        (Value::Nil | Value::Boolean(true), _) => {
            returned.argument.map_or(Ok(Object::new()), |table| read_edits(&table, fields, editable)).map(Ok)
        }
        (Value::Boolean(false), _) if !can_be_vetoed(fields) => {
            Err("a projectile has left the hand, and can't be vetoed: veto the `throw`".to_owned())
        }
        (Value::Boolean(false), Value::Nil) => Ok(Err(Veto(None))),
        (Value::Boolean(false), Value::String(reason)) => {
            Ok(Err(Veto(Some(value::line(&reason.as_bytes(), MAX_REASON_CHARS)).filter(|it| !it.is_empty()))))
        }
        (Value::Boolean(false), other) => Err(format!("a veto's reason is text, not {}", value::describe(&other))),
        (other, _) => Err(format!(
            "a `before` handler returns nothing, `true`, or `false` and a reason, not {}",
            value::describe(&other)
        )),
    }
}

fn read_edits(table: &Table, fields: &Object, editable: &[(&str, Field)]) -> Result<Object, String> {
    let mut edits = Object::new();
    for &(key, field) in editable {
        let value: Value = table.raw_get(key).map_err(|error| error.to_string())?;
        // What is left as it was needs no check, and may be nil.
        if value::to_json(&value).is_ok_and(|json| is_same(&json, &fields[key])) {
            continue;
        }
        let checked = match field {
            Field::Number(most) => (value::number(&value).filter(|it| (0.0..=most).contains(it)).map(Json::from))
                .ok_or_else(|| format!("a number from 0 to {most}")),
            Field::Vector(most) => {
                value::point(&value, most).map(Json::from).ok_or_else(|| format!("three numbers within ±{most}"))
            }
        };
        let checked = checked.map_err(|what| format!("`{key}` should be {what}, not {}", value::describe(&value)))?;
        edits.insert(key.to_owned(), checked);
    }
    Ok(edits)
}

/// Equality in which 1 is 1.0.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        _ => a == b,
    }
}

fn object(json: Json) -> Object {
    if let Json::Object(fields) = json { fields } else { Object::new() }
}
