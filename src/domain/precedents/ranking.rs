//! Puts many earlier questions in the order of their likeness to a new one.

use super::wording::Wording;

const GRAMS: usize = 1 << u16::BITS;
/// Below these, what two questions share is chance.
const LEAST_IN_WORDING: f32 = 0.015;
const LEAST_IN_MEANING: f32 = 0.2;
/// From these on, a look is worth a step of an agent's.
const CLOSE_IN_WORDING: f32 = 0.05;
const CLOSE_IN_MEANING: f32 = 0.5;
/// How little the first places of a ranking count for more than the next, when two are merged.
const DAMPING: f32 = 5.0;

/// A candidate's position among those that were given, and how it compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub index: usize,
    pub score: f32,
    pub is_close: bool,
}

/// [`Wording::likeness`], with each gram counting for more the fewer candidates have it (TF-IDF).
/// The best is first, and of equals the one that was given first.
pub fn by_wording(asked: &Wording, candidates: &[&Wording]) -> Vec<Ranked> {
    let mut holders = vec![0_u32; GRAMS];
    for candidate in candidates {
        for gram in candidate.all_grams() {
            holders[usize::from(gram)] += 1;
        }
    }
    let count = candidates.len();
    let weight_by_holders: Vec<f32> = (0..=count)
        .map(|holders| (((1 + count) as f32 / (1 + holders) as f32).ln() + 1.0).powi(2))
        .collect();
    let weight = |gram: u16| weight_by_holders[holders[usize::from(gram)] as usize];

    let mut weight_if_asked = vec![0.0; GRAMS];
    let mut asked_total = 0.0;
    for gram in asked.all_grams() {
        weight_if_asked[usize::from(gram)] = weight(gram);
        asked_total += weight(gram);
    }
    let scores = candidates.iter().map(|candidate| {
        let mut shared = 0.0;
        let mut total = 0.0;
        for gram in candidate.all_grams() {
            shared += weight_if_asked[usize::from(gram)];
            total += weight(gram);
        }
        shared / f32::sqrt(total * asked_total)
    });
    ordered(scores, LEAST_IN_WORDING, CLOSE_IN_WORDING)
}

/// By the cosine of their embeddings. A candidate that has none is left out.
pub fn by_meaning(asked: &[f32], candidates: &[Option<&[f32]>]) -> Vec<Ranked> {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    let asked_size = dot(asked, asked);
    let scores = candidates.iter().map(|candidate| match candidate {
        Some(vector) => dot(asked, vector) / f32::sqrt(asked_size * dot(vector, vector)),
        None => 0.0,
    });
    ordered(scores, LEAST_IN_MEANING, CLOSE_IN_MEANING)
}

/// Goes by places and not by scores, since every model has a scale of its own (reciprocal rank fusion).
pub fn merged(rankings: [Vec<Ranked>; 2], count: usize) -> Vec<Ranked> {
    let mut merged: Vec<Ranked> = (0..count)
        .map(|index| Ranked {
            index,
            score: 0.0,
            is_close: false,
        })
        .collect();
    for ranking in rankings {
        for (place, ranked) in ranking.into_iter().enumerate() {
            merged[ranked.index].score += 1.0 / (DAMPING + place as f32);
            merged[ranked.index].is_close |= ranked.is_close;
        }
    }
    merged.retain(|ranked| ranked.score > 0.0);
    merged.sort_by(|one, other| other.score.total_cmp(&one.score));
    merged
}

fn ordered(scores: impl Iterator<Item = f32>, least: f32, close: f32) -> Vec<Ranked> {
    let mut ranking = Vec::new();
    for (index, score) in scores.enumerate() {
        // A text with no grams scores NaN, which fails this test too.
        if score >= least {
            ranking.push(Ranked {
                index,
                score,
                is_close: score >= close,
            });
        }
    }
    ranking.sort_by(|one, other| other.score.total_cmp(&one.score));
    ranking
}
