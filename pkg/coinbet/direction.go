package coinbet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// Higher reports whether a higher number is the better one. Whatever chooses, ranks, judges or marks must ask it.
// Where the direction was not stated, the numbers are losses, unless a name says that they are scores: that is refused.
func (d Description) Higher() (bool, error) {
	if d.HigherIsBetter || d.LowerIsBetter {
		return d.HigherIsBetter, d.checkDirection()
	}
	names := d.Names
	if loss := d.Reading["loss"]; loss != "" {
		names = append([]string{loss}, names...)
	}
	if i := slices.IndexFunc(names, namesAScore); i >= 0 {
		return false, notice.Refuse("direction-needed", "%q sounds like a score, not a loss: say which way is better, "+
			"with %s or %s", notice.Named("name", names[i]), optionHigher, optionLower)
	}
	return false, nil
}

// checkSureDirection is for an answer that only a program reads, where nobody would notice that lower was taken for better.
// It refuses a field whose name does not say that it holds losses.
func (d Description) checkSureDirection() error {
	if name := d.Reading["loss"]; name != "" && !d.HigherIsBetter && !d.LowerIsBetter && !namesALoss(name) {
		return notice.Refuse("direction-needed", "a gate must know which way %q is better: say so with %s or %s",
			notice.Named("name", name), optionHigher, optionLower)
	}
	return nil
}

func (d Description) checkDirection() error {
	if d.HigherIsBetter && d.LowerIsBetter {
		return notice.Refuse("two-directions", "give either %s or %s, not both", optionHigher, optionLower)
	}
	return nil
}

var (
	// nameWord finds the words of acc_top1, metrics.exactMatch or F1.
	nameWord   = regexp.MustCompile(`[A-Z]*[a-z]+\d*|[A-Z]+\d*`)
	scoreWords = regexp.MustCompile(`^(acc|accs|accurac(y|ies)|accurate|scores?|correct(ness)?|right|match(es|ed)?|em|f1|` +
		`precision|recall|auc|auroc|auprc|ap|map|mrr|ndcg|hits?|iou|miou|dice|bleu|rouge[a-z]*|meteor|chrf|psnr|ssim|` +
		`rewards?|success(es|ful)?|solved|resolved|pass|passed|wins?|won|winrate|similarity|quality|rating|grade|` +
		`faithfulness|relevanc[ey]|helpfulness|sensitivity|specificity|tpr|utility|r2)\d*$`)
	lossWords = regexp.MustCompile(`^(loss(es)?|err|errs|errors?|brier|risk|cost|regret|wrong|incorrect|not|` +
		`mse|mae|rmse|nll|wer|cer|fail(ed|ure)?|miss(es|ed)?)$`)
)

// namesAScore is true of "val_acc" and false of "brier_score".
func namesAScore(name string) bool { return hasWord(name, scoreWords) && !namesALoss(name) }

func namesALoss(name string) bool { return hasWord(name, lossWords) }

func hasWord(name string, words *regexp.Regexp) bool {
	return slices.ContainsFunc(nameWord.FindAllString(name, -1), func(word string) bool {
		return words.MatchString(strings.ToLower(word))
	})
}
