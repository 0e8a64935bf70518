"""Templates, which stand for many sentences each: their parts, their syntax, and how they are sampled."""
