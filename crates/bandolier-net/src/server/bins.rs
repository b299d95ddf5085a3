//! Gathers what is said about regions in any order, and lays it out so that each region's share is one slice.
//!
//! With a buffer for each region, a large world would spend its tick waiting for memory.

use super::regions::RegionIndex;

pub(super) struct Bins<T> {
    loose: Vec<T>,
    /// The region and the length of each stretch of `loose`, in order.
    runs: Vec<(RegionIndex, u32)>,
    sorted: Vec<T>,
    /// By region: its part of `sorted`.
    spans: Vec<Span>,
    /// The regions that have anything, so that quiet ones cost nothing.
    used: Vec<RegionIndex>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl<T> Default for Bins<T> {
    fn default() -> Self {
        Self { loose: Vec::new(), runs: Vec::new(), sorted: Vec::new(), spans: Vec::new(), used: Vec::new() }
    }
}

impl<T: Copy> Bins<T> {
    pub(super) fn clear(&mut self) {
        for region in self.used.drain(..) {
            self.spans[region.get()] = Span::default();
        }
        self.loose.clear();
        self.runs.clear();
    }

    fn has(&self, region: RegionIndex) -> bool {
        self.spans.get(region.get()).is_some_and(|span| span.len > 0)
    }

    /// Gives a region whatever `fill` appends.
    pub(super) fn add(&mut self, region: RegionIndex, fill: impl FnOnce(&mut Vec<T>)) {
        if !self.has(region) {
            self.spans.resize(self.spans.len().max(region.get() + 1), Span::default());
            self.used.push(region);
        }
        let before = self.loose.len();
        fill(&mut self.loose);
        let len = (self.loose.len() - before) as u32;
        self.spans[region.get()].len += len;
        self.runs.push((region, len));
    }

    /// Makes everything that was added readable, each region's in the order of adding.
    pub(super) fn seal(&mut self) {
        let mut start = 0;
        for region in &self.used {
            let span = &mut self.spans[region.get()];
            span.start = start;
            start += std::mem::take(&mut span.len);
        }
        // Only its length matters, since every element is written below.
        self.sorted.extend_from_slice(self.loose.get(self.sorted.len()..).unwrap_or_default());
        let mut rest = self.loose.as_slice();
        for &(region, len) in &self.runs {
            let (span, run) = (&mut self.spans[region.get()], rest.split_off(..len as usize).unwrap_or_default());
            self.sorted[(span.start + span.len) as usize..][..run.len()].copy_from_slice(run);
            span.len += len;
        }
    }

    #[inline]
    pub(super) fn get(&self, region: RegionIndex) -> &[T] {
        self.spans.get(region.get()).map_or(&[], |span| &self.sorted[span.start as usize..][..span.len as usize])
    }
}
