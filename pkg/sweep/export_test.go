package sweep

type Outcome = outcome
