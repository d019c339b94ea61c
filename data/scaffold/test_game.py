import envcore


def test_the_checker_finds_no_fault():
    assert envcore.check("ENV_NAME") == {}


def test_repeating_a_wrong_guess_ignores_its_clue():
    env = envcore.make("ENV_NAME")
    env.reset(seed=1)
    guess = {"first": "red", "second": "red", "third": "red"}
    env.step(guess)
    paid = {part["name"]: part["value"] for part in env.step(guess).info["components"]}
    assert paid == {"ignored a clue": -0.1, "wrong guess": -0.05}
