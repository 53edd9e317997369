//! The selection page's charts. In each, orange marks what was chosen.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use qgibbs_support::error::Result;

use super::charts::{Area, Drawn, FONT, GRID, LABEL_WIDTH, WIDTH, label, span, svg};

const CHOSEN: RGBColor = RGBColor(213, 94, 0);
const NOT_CHOSEN: RGBColor = RGBColor(150, 163, 180);
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const CURVES: [RGBColor; 5] =
    [CHOSEN, RGBColor(0, 114, 178), RGBColor(0, 158, 115), RGBColor(204, 121, 167), NOT_CHOSEN];
const HEAT: RGBColor = RGBColor(16, 70, 140);
const SMALL: (&str, u32) = (FONT.0, 14);
const COLOUR_BAR_STEPS: i32 = 40;

#[derive(Clone, Copy)]
pub(super) struct Feature<'a> {
    pub(super) name: &'a str,
    pub(super) information: f64,
    pub(super) is_chosen: bool,
}

pub(super) struct Curve {
    pub(super) name: &'static str,
    pub(super) points: Vec<(usize, f64)>,
}

/// A row of names, each after its colour.
fn legend(area: &Area, entries: &[(&str, RGBColor)], (mut x, y): (i32, i32)) -> Drawn {
    for &(name, colour) in entries {
        area.draw(&Circle::new((x + 5, y), 5, colour.filled()))?;
        area.draw(&Text::new(name, (x + 14, y), anchored(HPos::Left, VPos::Center)))?;
        x += 32 + 7 * name.len() as i32;
    }
    Ok(())
}

fn anchored(across: HPos, down: VPos) -> TextStyle<'static> {
    TextStyle::from(SMALL).pos(Pos::new(across, down))
}

/// The first curve is the chosen one, and a ring marks its end. `levels` are dashed across.
pub(super) fn against_k(curves: &[Curve], levels: &[(&str, f64)]) -> Result<String> {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let sizes = || points().map(|point| point.0 as f64);
    let (first, last) = (sizes().fold(f64::MAX, f64::min) - 0.5, sizes().fold(0.0, f64::max) + 0.5);
    let values = span(points().map(|point| point.1).chain(levels.iter().map(|level| level.1)));
    let values = values.start - 0.05 * (values.end - values.start)..values.end;
    svg(380, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin(12).margin_top(32).x_label_area_size(44).y_label_area_size(44);
        let mut chart = builder.build_cartesian_2d(first..last, values)?;
        let whole =
            |k: &f64| if (k - k.round()).abs() < 1e-6 { format!("{k:.0}") } else { String::new() };
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(FONT)
            .y_labels(8);
        mesh.x_labels(((last - first) as usize + 1).min(12))
            .x_desc("features, k")
            .x_label_formatter(&whole)
            .draw()?;
        for &(name, level) in levels {
            chart.draw_series(DashedLineSeries::new(
                [(first, level), (last, level)],
                5,
                4,
                BLACK.into(),
            ))?;
            let (x, y) = chart.backend_coord(&(first, level));
            area.draw(&Text::new(name, (x + 6, y - 3), anchored(HPos::Left, VPos::Bottom)))?;
        }
        for (curve, colour) in curves.iter().zip(CURVES).rev() {
            let points = || curve.points.iter().map(|&(k, value)| (k as f64, value));
            let width = if colour == CHOSEN { 3 } else { 1 };
            chart.draw_series(LineSeries::new(points(), colour.stroke_width(width)))?;
            chart.draw_series(points().map(|point| Circle::new(point, 3, colour.filled())))?;
            let end = points().next_back().filter(|_| colour == CHOSEN);
            chart.draw_series(end.map(|point| Circle::new(point, 8, colour.stroke_width(2))))?;
        }
        let drawn = curves.iter().zip(CURVES).filter(|(curve, _)| !curve.points.is_empty());
        legend(
            area,
            &drawn.map(|(curve, colour)| (curve.name, colour)).collect::<Vec<_>>(),
            (56, 12),
        )
    })
}

/// A bar for each feature.
pub(super) fn information(features: &[Feature]) -> Result<String> {
    let count = features.len() as f64;
    svg(85 + 17 * features.len() as u32, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin(10).margin_top(28).margin_left(LABEL_WIDTH).x_label_area_size(46);
        let bits = span(features.iter().map(|feature| feature.information).chain([0.0]));
        let mut chart = builder.build_cartesian_2d(bits, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID).label_style(FONT);
        mesh.x_labels(5).x_desc("bits").draw()?;
        for (row, feature) in features.iter().enumerate() {
            let middle = count - row as f64 - 0.5;
            let colour = if feature.is_chosen { CHOSEN } else { NOT_CHOSEN };
            let corners = [(0.0, middle - 0.38), (feature.information, middle + 0.38)];
            chart.draw_series([Rectangle::new(corners, colour.filled())])?;
            // A feature can be chosen for its pairs, with no bar to colour.
            named_row(area, feature, chart.backend_coord(&(0.0, middle)).1, SMALL.1)?;
        }
        legend(area, &[("chosen", CHOSEN), ("not chosen", NOT_CHOSEN)], (LABEL_WIDTH as i32, 12))
    })
}

/// A feature's name, with a dot after it if it was chosen.
fn named_row(area: &Area, feature: &Feature, y: i32, size: u32) -> Drawn {
    let x = LABEL_WIDTH as i32 - 7;
    if feature.is_chosen {
        area.draw(&Circle::new((x, y), 3, CHOSEN.filled()))?;
    }
    label(area, feature.name, (x, y), size)
}

/// A square whose rows and columns are both `features`, with a colour bar under it.
pub(super) fn pairs(features: &[Feature], worth: &dyn Fn(usize, usize) -> f64) -> Result<String> {
    let (count, left, top) = (features.len(), LABEL_WIDTH as i32, 36);
    let side = WIDTH as i32 - left - 10;
    let cells =
        || (0..count).flat_map(|i| (0..count).filter(move |&j| j != i).map(move |j| (i, j)));
    let range = span(cells().map(|(i, j)| worth(i, j)));
    let edge = |index: usize| index as i32 * side / count as i32;
    let middle = |index: usize| (edge(index) + edge(index + 1)) / 2;
    let shade = |share: f64| HEAT.mix(0.04 + 0.96 * share).filled();
    svg((top + side + 62) as u32, |area| {
        for (i, j) in cells() {
            let corners = [0, 1].map(|step| (left + edge(j + step), top + edge(i + step)));
            let share = (worth(i, j) - range.start) / (range.end - range.start);
            area.draw(&Rectangle::new(corners, shade(share)))?;
            if features[i].is_chosen && features[j].is_chosen {
                area.draw(&Circle::new((left + middle(j), top + middle(i)), 2, CHOSEN.filled()))?;
            }
        }
        for (index, feature) in features.iter().enumerate() {
            named_row(area, feature, top + middle(index), (edge(1) as u32 + 2).min(SMALL.1))?;
            if feature.is_chosen {
                area.draw(&Circle::new((left + middle(index), top - 7), 3, CHOSEN.filled()))?;
            }
        }
        legend(area, &[("chosen; columns are ordered as rows", CHOSEN)], (left, 12))?;
        colour_bar(area, (left, top + side + 14), side, (range.start, range.end), &shade)
    })
}

fn colour_bar(
    area: &Area,
    (left, top): (i32, i32),
    width: i32,
    (least, most): (f64, f64),
    shade: &dyn Fn(f64) -> ShapeStyle,
) -> Drawn {
    for step in 0..COLOUR_BAR_STEPS {
        let corners =
            [0, 1].map(|end| (left + (step + end) * width / COLOUR_BAR_STEPS, top + 14 * end));
        area.draw(&Rectangle::new(
            corners,
            shade(f64::from(step) / f64::from(COLOUR_BAR_STEPS - 1)),
        ))?;
    }
    for (halves, across) in [(0, HPos::Left), (1, HPos::Center), (2, HPos::Right)] {
        let bits = format!("{:.3}", least + (most - least) * f64::from(halves) / 2.0);
        area.draw(&Text::new(
            bits,
            (left + width * halves / 2, top + 20),
            anchored(across, VPos::Top),
        ))?;
    }
    label(area, "bits", (left, top + 7), SMALL.1)
}
