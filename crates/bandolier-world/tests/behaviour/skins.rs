//! Item state, skin proofs, and what other players get to see of them.

use bandolier::items::Rgb;
use bandolier::skins::{EconomySecret, MythicId, ProofError, SkinDefId, SkinGrant, SkinId};

use crate::prelude::*;

const DEFINITION: SkinDefId = SkinDefId(500);
const SKIN: SkinId = SkinId(12);

fn economy() -> EconomySecret {
    EconomySecret::from_seed([7; 32])
}

fn cap_grant(owner: &str) -> SkinGrant {
    SkinGrant::new(Account::named(owner), DEFINITION, 40_001, SKIN)
}

fn with_proof(name: &str, proof: &[u8]) -> Item {
    let mut item = marked(name, 9);
    item.state.set_record(ItemState::SKIN_PROOF, proof).expect("a proof should fit");
    item
}

fn shop() -> (Sim, PlayerId) {
    let (mut sim, ash) = Sim::solo();
    sim.game.engine.set_economy_key(Some(economy().key()));
    (sim, ash)
}

/// Wears a hat, and gives its skin and mythic, or why it has neither.
fn wear(sim: &mut Sim, player: PlayerId, name: &str, proof: &[u8]) -> Result<(SkinId, Option<MythicId>), ProofError> {
    sim.apply(Input::Give(player, with_proof(name, proof), 1));
    sim.use_item(player, name);
    let garment = seen!(sim, Event::Worn { garment, .. } => garment).pop().expect("it should be worn either way");
    assert_eq!(garment.item, with_proof(name, proof));
    match seen!(sim, Event::SkinRejected { reason, .. } => reason).pop() {
        Some(reason) => {
            assert_eq!((garment.skin, garment.mythic), (None, None));
            Err(reason)
        }
        None => Ok((garment.skin.expect("an accepted proof should give a skin"), garment.mythic)),
    }
}

#[test]
fn a_proof_fits_its_owner_and_the_items_that_share_its_lookup_id() {
    let proof = |owner| economy().sign(&cap_grant(owner));
    for (name, proof, outcome) in [
        ("Cap", proof("ash"), Ok((SKIN, None))),
        ("Red_Cap", proof("ash"), Ok((SKIN, None))),
        ("Helmet", proof("ash"), Err(ProofError::OtherItem)),
        ("Cap", proof("bo"), Err(ProofError::OtherPlayer)),
        ("Cap", EconomySecret::from_seed([8; 32]).sign(&cap_grant("ash")), Err(ProofError::BadSignature)),
        ("Cap", Vec::new(), Err(ProofError::Malformed)),
    ] {
        let (mut sim, ash) = shop();
        assert_eq!(wear(&mut sim, ash, name, &proof), outcome, "{name}");
    }
}

#[test]
fn without_a_key_every_garment_is_plain() {
    let (mut sim, ash) = Sim::solo();
    assert_eq!(wear(&mut sim, ash, "Cap", &economy().sign(&cap_grant("ash"))), Err(ProofError::NoEconomyKey));
}

#[test]
fn the_mythic_is_the_definitions_or_else_the_players_own() {
    for (own, shown) in [(Some(MythicId(1)), MythicId(1)), (None, MythicId(2))] {
        let (mut sim, ash) = shop();
        sim.game.engine.edit_profile(ash, |profile| profile.particle_effects = [(DEFINITION, MythicId(2))].into());
        let mut grant = cap_grant("ash");
        grant.mythic = own;
        assert_eq!(wear(&mut sim, ash, "Cap", &economy().sign(&grant)), Ok((SKIN, Some(shown))));
    }
}

#[test]
fn no_altered_cut_or_padded_proof_verifies() {
    let (key, proof) = (economy().key(), economy().sign(&cap_grant("ash")));
    assert!(key.verify(&proof).is_ok());
    for index in 0..proof.len() {
        let mut altered = proof.clone();
        altered[index] ^= 1 << (index % 8);
        let padded = [&proof[..index], &[0; 4], &proof[index..]].concat();
        assert!([&altered, &proof[..index], &padded].iter().all(|bad| key.verify(bad).is_err()), "byte {index}");
    }
}

#[test]
fn malformed_state_is_kept_and_never_grants_a_skin() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut sim, _) = shop();
    for case in 0..300 {
        // Small bytes make many real headers, of dyes and proofs among others.
        let bytes: Vec<_> =
            (0..rng.usize(..300)).map(|_| [0, 0, 0, 1, 2, 3, 107, rng.u8(..)][rng.usize(..8)]).collect();
        let mut state = ItemState::from_bytes(bytes.clone()).unwrap();
        let player = sim.game.engine.enroll(Account::named(&case.to_string()));
        sim.game.engine.dress(player, Item::new(item("Cap")).with_state(state.clone())).unwrap();
        let garment = sim.player(player).outfit()[Slot::Hat].clone().unwrap();
        assert_eq!((garment.skin, garment.mythic, garment.item.state.as_bytes()), (None, None, &bytes[..]));
        assert!(state.public().as_bytes().len() <= 6);

        state.set_record(222, b"note").unwrap();
        assert_eq!(state.record(222), Some(&b"note"[..]));
        state.remove_record(222);
        assert_eq!(state.as_bytes(), bytes);
    }
}

#[test]
fn state_holds_one_kibibyte_and_no_more() {
    assert_eq!(ItemState::from_bytes(vec![0; 1025]).unwrap_err().len, 1025);
    let mut state = ItemState::default();
    state.set_record(200, &[5; 1021]).unwrap();
    let full = state.clone();
    assert!(state.set_dye(Rgb([1, 2, 3])).is_err());
    assert!(state.set_record(200, &[5; 70_000]).is_err());
    assert_eq!(state, full);
    assert!(postcard::from_bytes::<ItemState>(&postcard::to_stdvec(&vec![0u8; 1025]).unwrap()).is_err());
    assert!(Quality::try_from(101).is_err());
}

#[test]
fn others_see_the_dye_and_skin_but_no_proof_or_plugin_data_anywhere() {
    let (mut sim, ash) = shop();
    let secret = with_proof("Cap", &economy().sign(&cap_grant("ash")));
    let dye_alone = Item::new(secret.id).with_quality(secret.quality);
    let dye_alone = dye_alone.with_state(ItemState::from_bytes(vec![1, 3, 0, 9, 2, 3]).unwrap());

    sim.game.engine.dress(ash, secret.clone()).unwrap();
    let worn = sim.player(ash).outfit().public()[Slot::Hat].clone().unwrap();
    assert_eq!((&worn.item, worn.skin), (&dye_alone, Some(SKIN)));

    let stack = sim.game.engine.add_to_ground(secret, 1, x(1.0));
    assert_eq!(sim.game.engine.ground_stack(stack).unwrap().public().stack.item, dye_alone);

    let mannequin = sim.wall("Mannequin", 3.0);
    sim.act(ash, Command::Mannequin(mannequin, MannequinAction::Swap));
    let shown = sim.game.engine.placed(mannequin).unwrap().public().mannequin.unwrap();
    assert_eq!(shown.garments[Slot::Hat], Some(dye_alone));
}

#[test]
fn a_skin_does_not_pass_to_another_player_through_a_mannequin() {
    let (mut sim, ash) = shop();
    let (bo, mannequin) = (sim.join("bo", x(1.0)), sim.wall("Mannequin", 3.0));
    sim.game.engine.dress(ash, with_proof("Cap", &economy().sign(&cap_grant("ash")))).unwrap();
    for player in [ash, bo, bo, ash] {
        sim.act(player, Command::Mannequin(mannequin, MannequinAction::Swap));
        sim.run(26);
    }
    let skins = seen!(sim, Event::Worn { player, garment, .. } => (player, garment.skin));
    assert_eq!(skins, [(ash, Some(SKIN)), (bo, None), (ash, Some(SKIN))]);
}
