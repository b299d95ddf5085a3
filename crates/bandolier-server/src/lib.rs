//! A dedicated Bandolier server that never loses an item, with recordings that replay exactly.
