// Package display shows pictures and formatted text under a notebook's cell.
// Cells have it without an import.
//
// A cell shows its last expression; Show does the same from anywhere in it. A
// value of any type shows itself through its methods HTML, SVG, Markdown, Latex
// and String, each of which takes nothing and returns a string.
package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"

	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// Data is one thing to show, in one or more MIME types.
type Data = mime.Bundle

// Show displays each value now, as if it were the cell's last expression.
func Show(values ...any) {
	for _, value := range values {
		mime.Publish(mime.Render(value))
	}
}

// MakeData shows content of any MIME type: text as a string, an image as bytes.
func MakeData(mimeType string, content any) Data {
	plain, isText := content.(string)
	if !isText || mimeType == mime.SVG {
		plain = "<" + mimeType + ">"
	}
	data := Data{mime.Plain: plain}
	data[mimeType] = content
	return data
}

// HTML shows a fragment of HTML.
func HTML(html string) Data { return MakeData(mime.HTML, html) }

// Markdown shows Markdown, with maths between dollar signs.
func Markdown(markdown string) Data { return MakeData(mime.Markdown, markdown) }

// Latex shows LaTeX, with maths between dollar signs.
func Latex(latex string) Data { return MakeData(mime.Latex, latex) }

// Math shows one LaTeX formula.
func Math(formula string) Data { return Latex("$$" + formula + "$$") }

// SVG shows an SVG document.
func SVG(svg string) Data { return MakeData(mime.SVG, svg) }

// PNG shows the bytes of a PNG file.
func PNG(file []byte) Data { return MakeData("image/png", file) }

// JPEG shows the bytes of a JPEG file.
func JPEG(file []byte) Data { return MakeData("image/jpeg", file) }

// Image shows an image.
func Image(picture image.Image) (Data, error) {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return nil, fmt.Errorf("showing an image: %w", err)
	}
	return PNG(file.Bytes()), nil
}

// JSON shows a value as a tree that folds.
func JSON(value any) (Data, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("showing JSON: %w", err)
	}
	return Data{mime.Plain: string(text), "application/json": json.RawMessage(text)}, nil
}
