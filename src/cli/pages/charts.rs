//! Charts as SVG, drawn by plotters, which also escapes their text.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use qgibbs_support::error::{Error, Result};

pub(super) const WIDTH: u32 = 500;
pub(super) const FONT: (&str, u32) = ("sans-serif", 16);
const COLOURS: [RGBColor; 2] = [RGBColor(31, 99, 178), RGBColor(214, 112, 22)];
pub(super) const GRID: RGBColor = RGBColor(226, 230, 236);
pub(super) const LABEL_WIDTH: u32 = 185;
const LONGEST_LABEL: usize = 27;
const MOST_TICKS: usize = 6;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Linear,
    Logarithmic,
}

impl Scale {
    pub(super) fn position(self, value: f64) -> f64 {
        if self == Self::Linear { value } else { value.max(1e-30).log10() }
    }

    /// The axis for these `positions`, and the most ticks on it, which are all round.
    pub(super) fn axis(self, positions: impl Iterator<Item = f64> + Clone) -> (Range<f64>, usize) {
        if self == Self::Linear {
            return (span(positions), MOST_TICKS);
        }
        let least = positions.clone().fold(f64::MAX, f64::min).floor();
        let most = positions.fold(least + 1.0, f64::max).ceil();
        (least..most, MOST_TICKS.min((most - least) as usize + 1))
    }

    pub(super) fn tick(self, position: f64) -> String {
        let value = if self == Self::Linear { position } else { 10f64.powf(position) };
        // Four digits drop the noise of the steps between ticks.
        let value = format!("{value:.3e}").parse::<f64>().unwrap_or(value);
        match value.abs() {
            _ if self == Self::Linear && position.abs() < 1e-15 => "0".into(),
            1e-3..1e4 => value.to_string(),
            _ => format!("{value:e}"),
        }
    }
}

/// A name and its points.
pub(super) struct Series<'a>(pub(super) &'a str, pub(super) Vec<(f64, f64)>);

pub(super) fn svg(height: u32, draw: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, (WIDTH, height)).into_drawing_area();
    draw(&area)
        .and_then(|()| area.present())
        .map_err(|cause| Error::internal(format!("cannot draw a chart: {cause}")))?;
    drop(area);
    Ok(text)
}

/// The range of `values`, widened if it is a single point.
pub(super) fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (least, greatest) =
        values.fold((f64::MAX, f64::MIN), |(l, g), value| (l.min(value), g.max(value)));
    least..if greatest > least { greatest + (greatest - least) * 0.05 } else { least + 1.0 }
}

/// Writes a name on one line, ending just left of `at`.
pub(super) fn label(area: &Area, name: &str, (x, y): (i32, i32), size: u32) -> Drawn {
    let mut shown: String =
        name.chars().take(LONGEST_LABEL).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if name.chars().count() > LONGEST_LABEL {
        shown.push('…');
    }
    let style = TextStyle::from((FONT.0, size)).pos(Pos::new(HPos::Right, VPos::Center));
    area.draw(&Text::new(shown, (x - 6, y), style))
}

pub(super) fn lines(series: &[Series], x_name: &str, x_scale: Scale) -> Result<String> {
    let points = || series.iter().flat_map(|series| &series.1);
    let (xs, x_ticks) = x_scale.axis(points().map(|p| x_scale.position(p.0)));
    let ys = span(points().map(|p| p.1));

    svg(320, |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(44)
            .build_cartesian_2d(xs, ys)?;
        let (x_tick, y_tick) = (|x: &f64| x_scale.tick(*x), |y: &f64| Scale::Linear.tick(*y));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_labels(x_ticks)
            .y_labels(MOST_TICKS + 2)
            .x_desc(x_name);
        mesh.x_label_formatter(&x_tick).y_label_formatter(&y_tick).draw()?;
        for (Series(name, points), colour) in series.iter().zip(COLOURS) {
            let line = LineSeries::new(
                points.iter().map(|&(x, y)| (x_scale.position(x), y)),
                colour.stroke_width(2),
            );
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2));
            chart.draw_series(line)?.label(*name).legend(key);
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(FONT)
            .background_style(WHITE.mix(0.8))
            .draw()
    })
}

/// Horizontal bars, the first on top. Negative ones take the second colour.
pub(super) fn bars(items: &[(&str, f64)], unit: &str, scale: Scale) -> Result<String> {
    let ends = || items.iter().map(|&(_, value)| scale.position(value));
    let base = if scale == Scale::Linear { 0.0 } else { ends().fold(1.0, f64::min).floor() - 1.0 };
    let count = items.len().max(1) as f64;
    svg(70 + 22 * count as u32, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin(10).margin_left(LABEL_WIDTH).margin_right(24).x_label_area_size(46);
        let (axis, ticks) = scale.axis(ends().chain([base]));
        let mut chart = builder.build_cartesian_2d(axis, 0.0..count)?;
        let tick = |x: &f64| scale.tick(*x);
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID).label_style(FONT);
        mesh.x_labels(ticks).x_desc(unit).x_label_formatter(&tick).draw()?;
        for (row, (&(name, value), end)) in items.iter().zip(ends()).enumerate() {
            let (middle, colour) = (count - row as f64 - 0.5, COLOURS[usize::from(value < 0.0)]);
            chart.draw_series([Rectangle::new(
                [(base, middle - 0.38), (end, middle + 0.38)],
                colour.filled(),
            )])?;
            label(
                area,
                name,
                (LABEL_WIDTH as i32, chart.backend_coord(&(base, middle)).1),
                FONT.1,
            )?;
        }
        Ok(())
    })
}
