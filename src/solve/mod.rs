//! Any linear program or payoff matrix, solved as a game.
