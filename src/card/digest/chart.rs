//! The weekly digest's chart: decisions by day, and how many of them people made.

use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{
    card::{Block, Card, Image, Role, plain},
    domain::Day,
};

const SIZE: (i32, i32) = (800, 360);
const MARGIN: i32 = 24;
const FLOOR: i32 = 300;
const TALLEST: i32 = 200;
/// They differ in lightness too, for those who see no difference in hue.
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
        blocks: vec![Block::new(Role::Body, [plain(&title)])],
        summary: title,
        image: Some(Image { png, alt }),
        ..Card::default()
    }
}

fn draw(title: &str, days: &[Day]) -> anyhow::Result<Vec<u8>> {
    plotters::style::register_font(
        "chart",
        FontStyle::Normal,
        epaint_default_fonts::UBUNTU_LIGHT,
    )
    .ok();
    let (size, mut pixels) = (
        (SIZE.0 as u32, SIZE.1 as u32),
        vec![0; (SIZE.0 * SIZE.1 * 3) as usize],
    );
    let canvas = BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area();
    let write = |text: &str, height: i32, side: HPos, at: (i32, i32)| {
        canvas.draw_text(
            text,
            &("chart", height)
                .into_font()
                .color(&INK)
                .pos(Pos::new(side, VPos::Center)),
            at,
        )
    };
    let fill = |colour: RGBColor, corners: [(i32, i32); 2]| {
        canvas.draw(&Rectangle::new(corners, colour.filled()))
    };
    canvas.fill(&WHITE)?;
    write(title, 32, HPos::Left, (MARGIN, 34))?;
    for (name, colour, left) in [("by people", PEOPLE, 470), ("automatic", AUTOMATIC, 630)] {
        fill(colour, [(left, 25), (left + 20, 45)])?;
        write(name, 26, HPos::Left, (left + 28, 34))?;
    }
    let most = days
        .iter()
        .map(|day| day.by_people + day.automatic)
        .max()
        .unwrap_or_default()
        .max(1);
    let top = |count: usize| FLOOR - (count * TALLEST as usize).div_ceil(most) as i32;
    let step = (SIZE.0 - 2 * MARGIN) / days.len().max(1) as i32;
    for (day, index) in days.iter().zip(0..) {
        let (middle, half, total) = (
            MARGIN + step * index + step / 2,
            step.min(120) / 3,
            day.by_people + day.automatic,
        );
        fill(
            AUTOMATIC,
            [(middle - half, top(total)), (middle + half, FLOOR)],
        )?;
        fill(
            PEOPLE,
            [(middle - half, top(day.by_people)), (middle + half, FLOOR)],
        )?;
        let height = if days.len() > 9 { 17 } else { 24 };
        write(
            &total.to_string(),
            height,
            HPos::Center,
            (middle, top(total) - 16),
        )?;
        write(
            &day.date.format("%a").to_string(),
            height,
            HPos::Center,
            (middle, FLOOR + 18),
        )?;
        write(
            &day.date.format("%-d %b").to_string(),
            height,
            HPos::Center,
            (middle, FLOOR + 42),
        )?;
    }
    fill(INK, [(MARGIN, FLOOR), (SIZE.0 - MARGIN, FLOOR + 1)])?;
    drop(canvas);

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}
