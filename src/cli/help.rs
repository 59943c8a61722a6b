//! The list of commands in `--help`, grouped by who uses each.

use clap::CommandFactory;

use super::command::Cli;

const GROUPS: [(&str, &str); 6] = [
    ("To start", "demo serve init doctor"),
    (
        "For pipelines",
        "ask approve wait reply revise outcome run step runs",
    ),
    ("For agents", "mcp hook worker bridge"),
    (
        "For those who answer",
        "inbox list show attachment answer overrule discuss split cancel agents allowed",
    ),
    (
        "For planning and looking back",
        "plan digest retro memory learnings export import",
    ),
    (
        "For whoever runs the server",
        "team token webhook backup copy-database erase completions",
    ),
];

pub fn grouped_command() -> clap::Command {
    let command = Cli::command();
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{heading}:\n");
        for name in names.split(' ') {
            let about = command
                .find_subcommand(name)
                .and_then(clap::Command::get_about);
            list += &format!(
                "  {name:<14} {}\n",
                about.expect("each command in a group is described")
            );
        }
        list.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Options:\n{{options}}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let help = grouped_command().render_help().to_string();
        for command in Cli::command()
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
        {
            let name = command.get_name();
            assert_eq!(help.matches(&format!("\n  {name} ")).count(), 1, "{name}");
        }
    }
}
