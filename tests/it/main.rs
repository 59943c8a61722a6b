//! The real server and its real clients, against fakes on loopback.

#[macro_use]
mod support;

mod answering;
mod api;
mod approvals;
mod batches;
mod cards;
mod categories;
mod claude;
mod cli;
mod commands;
mod crashes;
mod deadlines;
mod delivery;
mod digest_week;
mod digests;
mod discord;
mod exports;
mod home;
mod imports;
mod isolation;
mod learnings;
mod manual;
mod mcp;
mod memory;
mod migrations;
mod model;
mod modes;
mod one_door;
mod operating;
mod outside;
mod parking;
mod planner;
mod postgres;
mod properties;
mod released;
mod removal;
mod retro;
mod rounds;
mod rstack;
mod samples;
mod slack;
mod soak;
mod teams;
mod webhooks;
