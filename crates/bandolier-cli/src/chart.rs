//! A chart as an SVG file: two axes, lines, areas and dots, and a legend that names each.

use askama::Template;
use bandolier::Rules;

use crate::numbers::{round_step, rounded};
use crate::output::fitted;
use crate::rules_args;

// Pixels.
const WIDTH: f64 = 800.0;
const LEFT: f64 = 76.0;
const TOP: f64 = 88.0;
const PLOT_WIDTH: f64 = 692.0;
const PLOT_HEIGHT: f64 = 320.0;
const LOWEST_PLOT: f64 = 140.0;
/// From the foot of the plot to the first line of the legend.
const LEGEND_GAP: f64 = 74.0;
const LEGEND_LINE: f64 = 22.0;

#[derive(Template)]
#[template(path = "chart.svg")]
pub(crate) struct Chart {
    title: String,
    subtitle: String,
    footer: String,
    x: Axis,
    y: Axis,
    marks: Vec<Mark>,
}

pub(crate) struct Axis {
    label: &'static str,
    least: f64,
    most: f64,
    step: f64,
    pixels: f64,
}

/// The palette. The template gives each a colour for light and for dark, and lines a dash pattern too.
#[derive(Clone, Copy)]
pub(crate) enum Ink {
    Main,
    Warm,
    Faint,
}

struct Mark {
    shape: Shape,
    class: &'static str,
    label: String,
}

enum Shape {
    Line(String),
    Area(String),
    Dot([f64; 2]),
}

impl Axis {
    /// Covers at least `least` to `most`, which must differ, and ends on round numbers.
    pub(crate) fn new(label: &'static str, least: f64, most: f64) -> Self {
        let step = round_step(most - least, 10);
        Self { label, least: (least / step).floor() * step, most: (most / step).ceil() * step, step, pixels: 0.0 }
    }

    fn offset(&self, value: f64) -> f64 {
        (value - self.least) / (self.most - self.least) * self.pixels
    }

    /// Each round value, with its pixels from the start of the axis.
    fn ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        let values = (0..).map(|index| ((self.least / self.step - 1e-6).ceil() + f64::from(index)) * self.step);
        let on_axis = values.take_while(|&value| self.offset(value) < self.pixels + 0.5);
        on_axis.map(|value| (rounded(value, 2), rounded(self.offset(value), 0)))
    }
}

impl Ink {
    fn class(self) -> &'static str {
        ["main", "warm", "faint"][self as usize]
    }
}

impl Chart {
    pub(crate) fn new(title: &str, subtitle: &str, rules: &Rules, x: Axis, y: Axis) -> Self {
        let (x, y) = (Axis { pixels: PLOT_WIDTH, ..x }, Axis { pixels: PLOT_HEIGHT, ..y });
        let footer = fitted(&format!("Under {}", rules_args::describe(rules)), 104);
        Self { title: fitted(title, 60), subtitle: fitted(subtitle, 104), footer, x, y, marks: Vec::new() }
    }

    /// Lengthens the axes until a unit is as long on one as on the other. Call it before drawing.
    pub(crate) fn true_to_scale(mut self) -> Self {
        let (x, y) = (&mut self.x, &mut self.y);
        let scale = (x.pixels / (x.most - x.least)).min(y.pixels / (y.most - y.least));
        y.pixels = ((y.most - y.least) * scale).max(LOWEST_PLOT).round();
        (x.most, y.most) = (x.least + x.pixels / scale, y.least + y.pixels / scale);
        x.step = round_step(x.most - x.least, 14);
        y.step = x.step;
        self
    }

    pub(crate) fn line(&mut self, ink: Ink, points: impl IntoIterator<Item = [f64; 2]>, label: &str) {
        self.add(Shape::Line(self.points(points)), ink, label);
    }

    pub(crate) fn area(&mut self, outline: impl IntoIterator<Item = [f64; 2]>, label: &str) {
        self.add(Shape::Area(self.points(outline)), Ink::Warm, label);
    }

    pub(crate) fn dot(&mut self, ink: Ink, at: [f64; 2], label: &str) {
        self.add(Shape::Dot(self.pixel(at)), ink, label);
    }

    fn add(&mut self, shape: Shape, ink: Ink, label: &str) {
        self.marks.push(Mark { shape, class: ink.class(), label: fitted(label, 100) });
    }

    fn pixel(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [rounded(self.x.offset(x), 1), rounded(self.y.pixels - self.y.offset(y), 1)]
    }

    fn points(&self, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        let mut pixels: Vec<_> = points.into_iter().map(|point| self.pixel(point)).collect();
        pixels.dedup();
        pixels.iter().map(|[x, y]| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
    }

    /// Pixels from the top of the plot to a line of the legend.
    fn legend_y(&self, line: usize) -> f64 {
        self.y.pixels + LEGEND_GAP + LEGEND_LINE * line as f64
    }

    fn height(&self) -> f64 {
        TOP + self.legend_y(self.marks.len() + 1)
    }
}
