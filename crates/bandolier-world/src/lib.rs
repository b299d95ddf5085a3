//! A ready-made world for Bandolier: ground, boxes, characters, zombies and maps.
