//! Fills in who takes a step, on what, and how.

use super::*;

impl Dice {
    pub(super) fn press(&mut self, scene: &Scene, action: &str, by_one_of: &[u32]) -> Option<Step> {
        let card = self.card(scene, action)?;
        let press = Press {
            person: self.pick(by_one_of),
            button: button_for(&card, action)?,
        };
        Some(Step::Press {
            card: Box::new(card),
            presses: vec![press],
        })
    }

    pub(super) fn ask(&mut self, request: Value) -> Step {
        Step::Ask {
            token: self.asker(),
            request,
        }
    }

    pub(super) fn ask_choice(&mut self, fields: Value) -> Step {
        let request = with(requests::new_choice(&mut self.random, self.run), fields);
        self.last_choice = Some(request.clone());
        self.ask(request)
    }

    pub(super) fn ask_batch(&mut self) -> Step {
        let mut member = || requests::new_choice(&mut self.random, self.run);
        let requests = vec![member(), member()];
        Step::AskBatch {
            token: self.asker(),
            requests,
        }
    }

    pub(super) fn ask_approval(&mut self) -> Step {
        let request = requests::new_approval(&mut self.random, self.run, &self.people);
        self.last_approval = Some(request.clone());
        self.ask(request)
    }

    pub(super) fn set_trusted(&mut self, change: Value) -> Step {
        Step::SetRun {
            token: self.answerer(),
            run: self.run,
            change,
        }
    }

    pub(super) fn discuss(&mut self, scene: &Scene) -> Option<Step> {
        let id = id_of(self.recent(scene, is_open_choice)?);
        Some(Step::Call {
            token: Token::Admin,
            id,
            action: "discuss",
            body: json!({"text": "Why?"}),
        })
    }

    pub(super) fn cancel(&mut self, scene: &Scene) -> Option<Step> {
        let id = id_of(self.recent(scene, |decision| decision["state"] == "open")?);
        Some(Step::Call {
            token: self.any_token(),
            id,
            action: "cancel",
            body: json!({}),
        })
    }

    pub(super) fn pick_up(&mut self, scene: &Scene) -> Option<Step> {
        let id = id_of(self.recent(scene, |decision| decision["state"] == "resolved")?);
        Some(Step::PickUp {
            token: self.asker(),
            id,
        })
    }

    pub(super) fn click(&mut self, scene: &Scene) -> Option<Step> {
        if self.random.random_ratio(2, 3) {
            let option = self.pick(&["1", "2"]);
            return self.press(scene, option, &[1, 1, 2, 2, 2, 3, 5, BACKUP, BACKUP]);
        }
        let card = self.card(scene, "1")?;
        let mut presses = Vec::new();
        for (person, option) in [(STRANGER, "1"), (1, "2"), (2, "1")] {
            presses.push(Press {
                person,
                button: button_for(&card, option)?,
            });
        }
        Some(Step::Press {
            card: Box::new(card),
            presses,
        })
    }

    pub(super) fn answer(&mut self, scene: &Scene) -> Option<Step> {
        let decision = self.choice(scene, is_open_choice)?;
        let body = json!({"round": self.round(decision), "option": self.pick(&OPTIONS)});
        let token = self.pick(&[
            Token::Admin,
            Token::Admin,
            Token::Admin,
            Token::Answerer,
            Token::Answerer,
            Token::FirstAsker,
        ]);
        Some(Step::Call {
            token,
            id: id_of(decision),
            action: "answer",
            body,
        })
    }

    pub(super) fn answer_batch(&mut self, scene: &Scene) -> Option<Step> {
        let member = self.recent(scene, |member| {
            is_open_choice(member) && member["batch"].is_string()
        })?;
        let mut numbers = Vec::new();
        for decision in &scene.decisions {
            if is_open_choice(decision) && decision["batch"] == member["batch"] {
                numbers.push(self.pick(&["1", "2"]));
            }
        }
        let batch = text(&member["batch"]).to_owned();
        let answers = numbers.join(",");
        if self.random.random_ratio(1, 3) {
            return Some(Step::AnswerBatch {
                token: self.answerer(),
                batch,
                answers,
            });
        }
        let person = self.pick(&[1, 1, 2, 2, 2, 5, BACKUP, STRANGER]);
        Some(Step::ConfirmBatch {
            person,
            batch,
            answers,
        })
    }

    pub(super) fn overrule(&mut self, scene: &Scene) -> Option<Step> {
        let decision = self.choice(scene, is_answered_choice)?;
        let id = id_of(decision);
        if self.random.random_ratio(1, 3) {
            let person = self.pick(&[1, 2, 5, BACKUP]);
            return Some(Step::OverruleInChat {
                person,
                id,
                number: self.pick(&["1", "2"]),
            });
        }
        let body = json!({"round": self.round(decision), "option": self.pick(&OPTIONS)});
        Some(Step::Call {
            token: self.answerer(),
            id,
            action: "overrule",
            body,
        })
    }

    pub(super) fn report(&mut self, scene: &Scene) -> Option<Step> {
        let decision = self.choice(scene, is_answered_choice)?;
        let result = self.pick(&["ok", "failed", "failed", "failed"]);
        let body = json!({"round": self.round(decision), "result": result});
        Some(Step::Call {
            token: self.asker(),
            id: id_of(decision),
            action: "outcome",
            body,
        })
    }

    pub(super) fn revise(&mut self, scene: &Scene) -> Option<Step> {
        let decision = self.choice(scene, is_open_choice)?;
        let body = json!({"context": format!("Take {}", decision["round"])});
        Some(Step::Call {
            token: self.asker(),
            id: id_of(decision),
            action: "revise",
            body,
        })
    }

    pub(super) fn vote(&mut self, scene: &Scene) -> Option<Step> {
        if self.random.random_ratio(9, 10) {
            return self.press(
                scene,
                "approve",
                &[1, 1, 1, 2, 2, 2, 3, 4, 5, BACKUP, STRANGER],
            );
        }
        let action = self.pick(&["reject", "edit", "done", "done"]);
        self.press(scene, action, &[1, 2, BACKUP, STRANGER])
    }

    pub(super) fn revoke(&mut self, scene: &Scene) -> Option<Step> {
        let card = self.card(scene, "revoke")?;
        let mut press = Press {
            person: STRANGER,
            button: button_for(&card, "revoke")?,
        };
        let approvals: Vec<&Value> = items(&scene.decision(press.id())?["approvals"]).collect();
        let approval = approvals.choose(&mut self.random)?;
        if let Some(Author::Person(approver)) = self.people.author(&approval["by"]) {
            press.person = approver;
        }
        Some(Step::Press {
            card: Box::new(card),
            presses: vec![press],
        })
    }
}
