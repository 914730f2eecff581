package store

import (
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A record is a run beside the rows that hold it. The order of the columns below is the schema's, and enters the
// digests, so it must never change.
type record struct {
	Run
	checksum, savedAt, namesHash, specHash, proofsHash string

	main        row
	details     [len(detailTables)][]row
	posterior   row
	names, spec string // as the table texts holds them

	number  int64 // the key by which other tables know the run
	whole   bool  // the posterior, the spec and the proofs were read
	problem error // why the run cannot be shown or added
	// A run that is to be added comes with its own rows and the table that they are from, unless those are not kept.
	rows, source *coinbet.Losses
}

// columns returns those of the table runs and, from "question" on, of annexes.
func (rec *record) columns() []column {
	req, d, s := &rec.Request, &rec.Description, rec.Scenario
	dataSeed, repetition := optional("data_seed", nil), optional("repetition", nil)
	if s == nil {
		s = &Scenario{}
	} else {
		dataSeed, repetition = required("data_seed", &s.Seed), required("repetition", &s.Repetition)
	}
	return []column{
		required("id", &rec.ID), required("checksum", &rec.checksum),

		required("experiment", &rec.Experiment), required("method", &rec.Method), required("method_version", &rec.MethodVersion),
		optional("n", &rec.N), required("m", &rec.M), required("requested_delta", &req.Delta), required("side", &req.Side),
		required("running", &req.Running), required("seed", &req.Seed), optional("tuning", &req.Tuning),
		required("range_low", &d.Range.Low), required("range_high", &d.Range.High),
		required("posterior_hash", &rec.PosteriorHash), required("draws", &req.Posterior.Draws),
		required("kl_asserted", &req.Posterior.Asserted), optional("input_hash", &rec.Fingerprint),
		optional("scenario", &s.Name), optional("parameters", &s.Parameters), dataSeed, repetition,

		optional("kl", &rec.KL), required("delta", &rec.Delta), required("guarantee", &rec.Guarantee),
		required("budget", &rec.Budget), optional("empirical", &rec.Empirical),
		required("lower", &rec.Lower), required("upper", &rec.Upper),
		required("lower_n", &rec.LowerN), required("upper_n", &rec.UpperN),
		optional("monte_carlo", &rec.MonteCarlo), optional("true_mean", &s.TrueMean), optional("warnings", &rec.warnings),

		optional("table_hash", &rec.TableHash), required("sampled", &s.Sampled),
		optional("names_hash", &rec.namesHash), optional("spec_hash", &rec.specHash),
		optional("file", &rec.File), optional("shuffle_seed", &d.Shuffle),
		required("program", &rec.Program), required("platform", &rec.Platform),
		required("elapsed_ns", &rec.Elapsed), required("saved_at", &rec.savedAt),

		optional("kind", &rec.Kind), optional("settings", &rec.Settings), optional("figures", &rec.Figures),
		optional("terms", &rec.Terms), optional("target", &d.Target.Name), optional("target_words", &d.Target.Words),
		optional("scenario_version", &s.Version), optional("reading", &d.Reading),

		optional("question", &rec.Question), optional("question_settings", &req.Settings),
		optional("target_parameters", &d.Target.Parameters), optional("higher_is_better", &d.HigherIsBetter),
		optional("lower_is_better", &d.LowerIsBetter), optional("in_order", &req.InOrder), optional("row_groups", &d.Groups),
		optional("conclusions", &rec.Conclusions), optional("notices", &rec.Notices), optional("proofs_hash", &rec.proofsHash),
	}
}

func (rec *record) posteriorColumns() []column {
	p, d := &rec.Request.Posterior, &rec.Description
	return []column{
		optional("weights", &p.Weights), optional("prior", &p.Prior), optional("pool", &d.Pool), optional("picked", &d.Picked),
	}
}

func memberColumns(position int, m *coinbet.Member) []column {
	return []column{
		required("position", &position), optional("keys", &m.Keys), optional("target", &m.Target.Name),
		optional("target_words", &m.Target.Words), optional("target_parameters", &m.Target.Parameters),
		optional("range", &m.Range), optional("n", &m.N), required("side", &m.Side), required("share", &m.Share),
		optional("empirical", &m.Empirical), required("lower", &m.Lower), required("upper", &m.Upper),
		optional("conclusions", &m.Conclusions), optional("proof", &m.Proof),
	}
}

func certificateColumns(side coinbet.Side, c *coinbet.Certificate) []column {
	return []column{
		required("side", &side), required("t", &c.T), optional("means", &c.Means), required("eta", &c.Eta),
		required("gap", &c.Gap), required("outer_t", &c.Outer), required("stop", &c.Stop),
	}
}

func stepColumns(side coinbet.Side, pass int, step *coinbet.Iteration) []column {
	return []column{
		required("side", &side), required("pass", &pass), required("dual", &step.Dual), required("primal", &step.Primal),
		required("gap", &step.Gap), required("eta", &step.Eta),
	}
}

func partColumns(position int, p *coinbet.Part) []column {
	return []column{
		required("position", &position), required("name", &p.Name), required("delta", &p.Delta),
		required("lower", &p.Lower), required("upper", &p.Upper), optional("proof", &p.Proof),
	}
}

// The tables that hold a list for each run, as positions in detailTables. All but the first hold proofs alone.
const (
	members = iota
	certificates
	trace
	parts
)

var detailTables = [...]struct {
	name, order string
	columns     []string
}{
	members:      {"members", "position", namesOf(memberColumns(0, &coinbet.Member{}))},
	certificates: {"certificates", "side", namesOf(certificateColumns("", &coinbet.Certificate{}))},
	trace:        {"trace", "side, pass", namesOf(stepColumns("", 0, &coinbet.Iteration{}))},
	parts:        {"parts", "position", namesOf(partColumns(0, &coinbet.Part{}))},
}

var runColumns, posteriorColumns = namesOf(new(record).columns()), namesOf(new(record).posteriorColumns())

// at returns the position of a column of runs.
func at(name string) int { return slices.Index(runColumns, name) }
