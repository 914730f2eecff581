// Package tex turns text into LaTeX that prints it, with no package and in any font encoding.
package tex

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// Brackets and the star are braced because \\ and the rules would take them for their options.
var symbols = map[rune]string{
	'_': `\_`, '%': `\%`, '&': `\&`, '#': `\#`, '$': `\$`, '{': `\{`, '}': `\}`,
	'~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '\\': `\textbackslash{}`,
	'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`, '"': `\texttt{\char34}`,
	'`': `\textasciigrave{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`,
	'–': `\textendash{}`, '—': `\textemdash{}`, '…': `\dots{}`, '°': `\textdegree{}`, '§': `\S{}`, '€': `\texteuro{}`,
	'‘': "{`}", '’': `{'}`, '“': "{``}", '”': `{''}`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`,
	'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
}

var mathSymbols = map[rune]string{
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'ϵ': `\epsilon`,
	'ζ': `\zeta`, 'η': `\eta`, 'θ': `\theta`, 'ι': `\iota`, 'κ': `\kappa`, 'λ': `\lambda`, 'μ': `\mu`,
	'µ': `\mu`, 'ν': `\nu`, 'ξ': `\xi`, 'ο': `o`, 'π': `\pi`, 'ρ': `\rho`, 'σ': `\sigma`, 'ς': `\varsigma`,
	'τ': `\tau`, 'υ': `\upsilon`, 'φ': `\varphi`, 'ϕ': `\phi`, 'χ': `\chi`, 'ψ': `\psi`, 'ω': `\omega`,
	'Γ': `\Gamma`, 'Δ': `\Delta`, 'Θ': `\Theta`, 'Λ': `\Lambda`, 'Ξ': `\Xi`, 'Π': `\Pi`, 'Σ': `\Sigma`,
	'Φ': `\Phi`, 'Ψ': `\Psi`, 'Ω': `\Omega`, 'ℓ': `\ell`, '−': `-`, '±': `\pm`, '×': `\times`, '·': `\cdot`,
	'≤': `\leq`, '≥': `\geq`, '≠': `\neq`, '≈': `\approx`, '∞': `\infty`, '→': `\to`, '∈': `\in`,
	'√': `\surd`, '‖': `\|`, '½': `\frac12`,
}

// accents holds the commands of the combining marks.
var accents = map[rune]string{
	0x300: "`", 0x301: `'`, 0x302: `^`, 0x303: `~`, 0x304: `=`, 0x306: `u`, 0x307: `.`,
	0x308: `"`, 0x30a: `r`, 0x30b: `H`, 0x30c: `v`, 0x323: `d`, 0x327: `c`,
}

// Escape returns LaTeX that prints text on one line.
func Escape(text string) string {
	var out strings.Builder
	for _, span := range markup.Spans(norm.NFC.String(text)) {
		if span.Raised {
			out.WriteString(`\textsuperscript{`)
		}
		var previous rune
		for _, r := range span.Text {
			if r == previous && strings.ContainsRune("-',", r) {
				out.WriteString(`\kern0pt`) // --kl must not become a dash
			}
			out.WriteString(escapeRune(r))
			previous = r
		}
		if span.Raised {
			out.WriteString(`}`)
		}
	}
	return out.String()
}

func escapeRune(r rune) string {
	if symbol, ok := symbols[r]; ok {
		return symbol
	}
	if r < 0x80 {
		return string(r)
	}
	if symbol, ok := mathSymbols[r]; ok {
		return `$` + symbol + `$`
	}
	if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && parts[0] < 0x80 && accents[parts[1]] != "" {
		return fmt.Sprintf(`\%s{%c}`, accents[parts[1]], parts[0])
	}
	// pdflatex stops at a character that it has no font for. XeLaTeX and LuaLaTeX, which have \Umathchar, do not.
	return fmt.Sprintf(`{\ifdefined\Umathchar{%c}\else(U+%04X)\fi}`, r, r)
}

// Escaper returns Escape or, with math, a function that also leaves $…$ as it is.
func Escaper(math bool) func(string) string {
	if !math {
		return Escape
	}
	return func(text string) string {
		parts := strings.Split(markup.OneLine(text), "$")
		if len(parts)%2 == 0 {
			return Escape(text)
		}
		for i := 0; i < len(parts); i += 2 {
			parts[i] = Escape(parts[i])
		}
		return strings.Join(parts, "$")
	}
}

// Comment returns each line as a comment.
func Comment(lines ...string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString("% " + markup.OneLine(line) + "\n")
	}
	return out.String()
}

// Document wraps body in a document whose pages have the given room for text, in points.
func Document(packages []string, width, height float64, body string) string {
	const margin, largest = 18, 16000 // TeX has no length above 16383pt
	return fmt.Sprintf(`\documentclass{article}
\usepackage[paperwidth=%.0fpt,paperheight=%.0fpt,margin=%dpt]{geometry}
\usepackage{%s}
\pagestyle{empty}
\setlength{\parindent}{0pt}
\begin{document}
%s\end{document}
`, min(width+2*margin, largest), min(height+2*margin, largest), margin, strings.Join(packages, ","), body)
}
