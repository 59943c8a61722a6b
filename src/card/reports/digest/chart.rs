//! The weekly digest's chart: decisions by day, and how many of them people made.

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{
    card::layout::{Block, Card, Image, plain},
    domain::Day,
};

// Lengths are in pixels, from the top left corner.
const WIDTH: i32 = 800;
const HEIGHT: i32 = 360;
const MARGIN: i32 = 24;
/// The line on which the bars stand.
const FLOOR: i32 = 300;
const TALLEST_BAR: i32 = 200;
const WIDEST_BAR: i32 = 80;
/// With more bars than this, their labels are smaller.
const ROOMY_BARS: usize = 9;
const BYTES_PER_PIXEL: i32 = 3;
const FONT: &str = "chart";
/// The two colours of a bar differ in lightness too, for those who see no difference in hue.
const PEOPLE: RGBColor = RGBColor(31, 90, 166);
const AUTOMATIC: RGBColor = RGBColor(240, 178, 50);
const INK: RGBColor = RGBColor(30, 30, 30);

pub fn chart(days: &[Day]) -> Card {
    let is_weekly = days
        .windows(2)
        .any(|pair| (pair[1].date - pair[0].date).num_days() > 1);
    let title = format!("Decisions by {}", if is_weekly { "week" } else { "day" });
    let said = |day: &Day| {
        format!(
            "{}: {} by people, {} automatic",
            day.date.format("%a %-d %b"),
            day.by_people,
            day.automatic
        )
    };
    let alt = format!(
        "Bar chart. {title}. {}.",
        days.iter().map(said).collect::<Vec<_>>().join("; ")
    );
    let png = draw(&title, days).expect("drawing into memory with a built-in font cannot fail");
    Card {
        blocks: vec![Block::body([plain(&title)])],
        summary: title,
        image: Some(Image { png, alt }),
        ..Card::default()
    }
}

/// Returns a PNG file.
fn draw(title: &str, days: &[Day]) -> anyhow::Result<Vec<u8>> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .ok();
    let size = (WIDTH as u32, HEIGHT as u32);
    let mut pixels = vec![0; (WIDTH * HEIGHT * BYTES_PER_PIXEL) as usize];
    let canvas = Canvas(BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area());
    canvas.0.fill(&WHITE)?;
    canvas.draw_heading(title)?;
    canvas.draw_bars(days)?;
    drop(canvas);

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}

struct Canvas<'a>(DrawingArea<BitMapBackend<'a>, Shift>);

impl Canvas<'_> {
    /// The title, and the legend beside it.
    fn draw_heading(&self, title: &str) -> anyhow::Result<()> {
        self.write(title, 32, HPos::Left, (MARGIN, 34))?;
        for (name, colour, left) in [("by people", PEOPLE, 470), ("automatic", AUTOMATIC, 630)] {
            self.fill(colour, [(left, 25), (left + 20, 45)])?;
            self.write(name, 26, HPos::Left, (left + 28, 34))?;
        }
        Ok(())
    }

    fn draw_bars(&self, days: &[Day]) -> anyhow::Result<()> {
        let total = |day: &Day| day.by_people + day.automatic;
        let most = days.iter().map(total).max().unwrap_or_default().max(1);
        let top = |count: usize| FLOOR - (count * TALLEST_BAR as usize).div_ceil(most) as i32;
        let step = (WIDTH - 2 * MARGIN) / days.len().max(1) as i32;
        let half_width = (step / 3).min(WIDEST_BAR / 2);
        let font_size = if days.len() > ROOMY_BARS { 17 } else { 24 };
        for (index, day) in (0..).zip(days) {
            let middle = MARGIN + step * index + step / 2;
            let bar = |count| {
                [
                    (middle - half_width, top(count)),
                    (middle + half_width, FLOOR),
                ]
            };
            self.fill(AUTOMATIC, bar(total(day)))?;
            self.fill(PEOPLE, bar(day.by_people))?;
            let label = |text: String, y| self.write(&text, font_size, HPos::Center, (middle, y));
            label(total(day).to_string(), top(total(day)) - 16)?;
            label(day.date.format("%a").to_string(), FLOOR + 18)?;
            label(day.date.format("%-d %b").to_string(), FLOOR + 42)?;
        }
        self.fill(INK, [(MARGIN, FLOOR), (WIDTH - MARGIN, FLOOR + 1)])
    }

    fn write(&self, text: &str, size: i32, side: HPos, at: (i32, i32)) -> anyhow::Result<()> {
        let style = (FONT, size)
            .into_font()
            .color(&INK)
            .pos(Pos::new(side, VPos::Center));
        Ok(self.0.draw_text(text, &style, at)?)
    }

    fn fill(&self, colour: RGBColor, corners: [(i32, i32); 2]) -> anyhow::Result<()> {
        Ok(self.0.draw(&Rectangle::new(corners, colour.filled()))?)
    }
}
