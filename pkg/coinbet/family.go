package coinbet

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Question asks for a family: several intervals from one input that hold together at one δ, and what follows from them.
// Any method can compute the intervals. See Method.Answering.
type Question struct {
	// Name is how the archive spells the question.
	Name string
	// Accepts lists the kinds of input. Nil means TableInput alone.
	Accepts []Kind
	// Proves lists the targets, as for a Method. Nil means the columns' means.
	Proves []Target
	// Settings lists the entries of Request.Settings that Answer reads.
	Settings []Option
	// Answer divides δ, gets each interval from f.Bound, and fills in f's Members, Conclusions and Notices.
	// Verify runs it again, so it must depend on nothing but f.
	Answer func(ctx context.Context, f *Family) error
}

// A Family is a question's claim, with the answer that is being made.
type Family struct {
	Claim
	// Members are the intervals that the result states. One that only served as a test is left out.
	Members []Member
	// Conclusions concern the whole family, such as its "choice", which may be "none".
	Conclusions Facts
	Notices     []Notice

	method    Method
	guarantee Guarantee         // if it is weaker than the method's
	stated    map[string]Member // by their keys; nil unless a result is being verified
}

// A Member is one interval of a family. Picked from the family, it holds at the family's δ and not at its own share.
type Member struct {
	// Keys tell the members apart, as parameters tell runs apart: a "model", a "pair" or a "group".
	Keys   Facts
	Target Target
	Range  Range
	N      int
	Side   Side
	// Share is the δ at which it was computed.
	Share float64
	// Empirical, Lower and Upper are on the scale of Range.
	Empirical, Lower, Upper float64
	// Conclusions concern this member, such as its "verdict".
	Conclusions Facts
	// Proof holds the method's certificates and parts, as JSON. It is empty for a closed form.
	Proof string
}

// Answering returns the method that answers q with m's intervals. Its results have Members, and no interval of their own.
// The zero Question asks for a plain interval, so it gives m back.
func (m Method) Answering(q Question) Method {
	if q.Name == "" || m.Compute == nil {
		return m
	}
	answer := func(ctx context.Context, f *Family) (Proof, error) {
		err := q.Answer(ctx, f)
		return Proof{Upper: 1, Guarantee: f.guarantee, Notices: f.Notices, members: f.Members, conclusions: f.Conclusions}, err
	}
	return Method{
		Name: m.Name, Version: m.Version, Guarantee: m.Guarantee, Source: m.Source, Options: m.Options,
		Deterministic: m.Deterministic, Accepts: q.Accepts, Proves: q.Proves, question: q,
		Compute: func(ctx context.Context, c Claim) (Proof, error) { return answer(ctx, &Family{Claim: c, method: m}) },
		Check: func(ctx context.Context, c Claim, stated Proof) (Proof, error) {
			f := &Family{Claim: c, method: m, stated: map[string]Member{}}
			for _, member := range stated.members {
				f.stated[member.Keys.String()] = member
			}
			return answer(ctx, f)
		},
	}
}

// ColumnNames returns a name for each of the input's columns. One that has none, or shares it, is told by its position.
func (in Input) ColumnNames() []string { return in.Description.modelNames(in.M) }

// Paying returns the number of columns that δ must be shared among. That is all that the family's were picked from,
// unless the setting "planned" says that the pick was made before the rows were seen. It notes which.
func (f *Family) Paying() int {
	pool := f.Description.Pool
	switch {
	case pool <= f.M:
		return f.M
	case f.Request.Settings[plannedSetting] != "":
		f.Notices = append(f.Notices, plannedPick(pool))
		return f.M
	}
	f.Notices = append(f.Notices, notice.ForAuthor("pairs-of-pool", "δ is shared among all the %d columns that these were "+
		"picked from; if they were picked before the rows were seen, say so with %s", pool, optionPlanned))
	return pool
}

func plannedPick(pool int) Notice {
	return notice.ForReader("planned", "the columns are taken to have been picked from %d before the rows were seen",
		notice.Named("pool", pool))
}

// Share returns the family's request for one of count intervals that get equal shares of delta.
func (f *Family) Share(delta float64, count int) Request {
	req := f.Request
	req.Settings, req.Delta = nil, shareOf(delta, count)
	return req
}

// shareOf returns δ/count, rounded down.
func shareOf(delta float64, count int) float64 {
	share := delta / float64(count)
	if math.FMA(share, float64(count), -delta) > 0 {
		return math.Nextafter(share, 0)
	}
	return share
}

// Bound returns the method's interval for an input that Answer derived from the family's.
// While a result is being verified, it checks the stated member of these keys and returns that one's ends.
func (f *Family) Bound(ctx context.Context, keys Facts, in Input, req Request) (member Member, err error) {
	if stated, isStated := f.stated[keys.String()]; isStated {
		member, err = f.checked(ctx, stated, in, req)
	} else {
		member, err = f.unstated(ctx, in, req)
	}
	member.Keys = maps.Clone(keys)
	return f.ofAllRows(member, in), err
}

// unstated computes an interval. While a result is being verified, it checks that one's certificates too.
func (f *Family) unstated(ctx context.Context, in Input, req Request) (Member, error) {
	r, err := f.method.Replay(ctx, Result{Input: in, Request: req})
	if err != nil {
		return Member{}, err
	}
	if f.Notices = notice.Distinct(f.Notices, r.Notices); r.Guarantee != f.method.Guarantee {
		f.guarantee = r.Guarantee
	}
	member, err := memberOf(nil, r)
	if err != nil || f.stated == nil || f.method.Check == nil {
		return member, err
	}
	return f.checked(ctx, member, in, req)
}

// checked returns a member with all but its ends and its proof found afresh, if that proof proves those ends.
func (f *Family) checked(ctx context.Context, member Member, in Input, req Request) (Member, error) {
	c, err := f.method.admitted(in, req)
	if err != nil {
		return member, err
	}
	stated := Result{Lower: member.Lower, Upper: member.Upper}
	if err := stated.setEvidence(member.Proof); err != nil {
		return member, fmt.Errorf("the proof of the member %q is malformed: %w", member.Keys, err)
	}
	proven, slack, err := f.method.proven(ctx, c, stated)
	if err == nil {
		err = confirmsEnds(proven, stated, slack)
	}
	if err != nil {
		return member, fmt.Errorf("for the member %q, %w", member.Keys, err)
	}
	if proven.Guarantee != f.method.Guarantee {
		f.guarantee = proven.Guarantee
	}
	checked, err := memberOf(member.Keys, proven)
	checked.Lower, checked.Upper, checked.Proof = member.Lower, member.Upper, member.Proof
	return checked, err
}

// Test returns the side whose end shows that the target is not the given value: Lower if it is shown to be higher, and
// Upper if lower. It returns "" if neither does. It costs less than Bound where the method has Excludes.
func (f *Family) Test(ctx context.Context, in Input, req Request, value float64) (Side, error) {
	if f.method.Excludes != nil {
		return f.method.Test(ctx, in, req, value)
	}
	member, err := f.unstated(ctx, in, req)
	return sideBeyond(member.Lower, member.Upper, value), err
}

// evidence is what a member keeps of a result, so that its ends can be checked without the solver.
type evidence struct {
	Lower      *Certificate `json:"lower,omitempty"`
	Upper      *Certificate `json:"upper,omitempty"`
	LowerN     int          `json:"lower_n,omitempty"`
	UpperN     int          `json:"upper_n,omitempty"`
	Parts      []Part       `json:"parts,omitempty"`
	MonteCarlo *MonteCarlo  `json:"monte_carlo,omitempty"`
}

func memberOf(keys Facts, r Result) (Member, error) {
	e := evidence{Lower: r.LowerCertificate, Upper: r.UpperCertificate, Parts: r.Parts, MonteCarlo: r.MonteCarlo}
	if r.Request.Running {
		e.LowerN, e.UpperN = r.LowerN, r.UpperN
	}
	proof, err := json.Marshal(e)
	if string(proof) == "{}" {
		proof = nil
	}
	return Member{
		Keys: maps.Clone(keys), Target: r.Description.Target, Range: r.Description.Range, N: r.N, Side: r.Request.Side,
		Share: r.Delta, Empirical: r.Empirical, Lower: r.Lower, Upper: r.Upper, Proof: string(proof),
	}, err
}

func (r *Result) setEvidence(proof string) error {
	if proof == "" {
		return nil
	}
	var e evidence
	err := json.Unmarshal([]byte(proof), &e)
	r.LowerCertificate, r.UpperCertificate, r.LowerN, r.UpperN = e.Lower, e.Upper, e.LowerN, e.UpperN
	r.Parts, r.MonteCarlo = e.Parts, e.MonteCarlo
	return err
}

// Intervals returns the intervals that a result states: its members, or else itself. Each member is given the
// family's δ, at which it holds however it was picked. It has no input of its own: store and verify the family.
func (r Result) Intervals() Results {
	if r.Question == "" {
		return Results{r}
	}
	intervals := make(Results, len(r.Members))
	for i, member := range r.Members {
		one := r
		one.Question, one.Members, one.Conclusions, one.Losses, one.Fingerprint = "", nil, member.Conclusions, nil, ""
		one.N, one.LowerN, one.UpperN, one.M, one.Request.Side = member.N, member.N, member.N, 1, member.Side
		one.Description.Names, one.Description.Pool, one.Description.Picked = nil, 0, nil
		one.Description.Target, one.Description.Range = member.Target, member.Range
		one.Empirical, one.Lower, one.Upper = member.Empirical, member.Lower, member.Upper
		intervals[i] = one
	}
	return intervals
}

// confirmsFamily returns nil if a result states the proven members and conclusions, or wider intervals.
func confirmsFamily(proven, r Result) error {
	if len(r.Members) != len(proven.Members) || !maps.Equal(r.Conclusions, proven.Conclusions) {
		return fmt.Errorf("the result has %d members and concludes %q, but the inputs give %d and %q",
			len(r.Members), r.Conclusions, len(proven.Members), proven.Conclusions)
	}
	for i, m := range r.Members {
		p := proven.Members[i]
		if !slices.Equal(m.labels(), p.labels()) || !(math.Abs(m.Empirical-p.Empirical) <= recomputed*p.Range.Size(p.Empirical)) ||
			!(m.Lower <= p.Lower && m.Upper >= p.Upper) {
			return fmt.Errorf("a member is stated as %q, %v in [%v, %v], but the inputs give %q, %v in [%v, %v]",
				m.labels(), m.Empirical, m.Lower, m.Upper, p.labels(), p.Empirical, p.Lower, p.Upper)
		}
	}
	return nil
}

// labels spells all of a member that two computations must agree on exactly.
func (m Member) labels() []string {
	low, high := m.Range.Ends()
	return []string{
		m.Keys.String(), m.Target.Name, m.Target.Words, m.Target.Parameters.String(), m.Conclusions.String(),
		fmt.Sprintf("n = %d, side %s, range [%v, %v], δ = %v", m.N, m.Side, low, high, m.Share),
	}
}
