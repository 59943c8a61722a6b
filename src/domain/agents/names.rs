//! Names for agents that a person can tell apart and type.

use sha2::{Digest, Sha256};

// A session must keep its name across releases, so these lists never change.
const ADJECTIVES: &str = "amber azure bold brave breezy bright brisk calm clever coral cosy crisp \
    dapper daring deft eager early fair fleet fond frank gentle glad golden \
    grand green happy hardy hazel honest humble ivory jade jolly keen kind \
    lively loyal lucky mellow merry mighty neat nimble noble olive plucky \
    polite proud quick quiet ruby rustic sandy silver snowy steady sunny \
    swift tidy violet warm wise witty";
const ANIMALS: &str = "badger bear beaver bison camel cobra condor crane deer dingo dove eagle \
    egret elk falcon ferret finch fox gecko goose hare hawk heron horse ibis \
    jackal koala lark lemur lion llama lynx marten mole moose newt orca \
    osprey otter owl panda parrot pelican penguin puffin quail rabbit raven \
    robin salmon seal shrew sloth stork swan tapir tiger toucan trout turtle \
    walrus whale wolf wren";

/// Two words, such as `calm-otter`, that are always the same for one session.
pub fn nickname(session: &str) -> String {
    let hash = Sha256::digest(session);
    format!("{}-{}", pick(ADJECTIVES, hash[0]), pick(ANIMALS, hash[1]))
}

fn pick(words: &str, byte: u8) -> &str {
    let words: Vec<&str> = words.split(' ').collect();
    words[usize::from(byte) % words.len()]
}
