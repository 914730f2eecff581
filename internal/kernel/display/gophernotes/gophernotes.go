// Package gophernotes is the package display for cells that were written for the kernel gophernotes.
// There Data is a struct that holds a MIMEMap, and no function returns an error.
package gophernotes

import (
	"image"

	"github.com/coinbet/coinbet/internal/kernel/display"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// A MIMEMap holds content by its MIME type.
type MIMEMap = map[string]any

// Data is one thing to show. Its fields Data, Metadata and Transient are MIMEMaps; Transient is ignored.
type Data = mime.Message

// The MIME types that Jupyter shows.
const (
	MIMETypeHTML       = mime.HTML
	MIMETypeJavaScript = "application/javascript"
	MIMETypeJPEG       = "image/jpeg"
	MIMETypeJSON       = "application/json"
	MIMETypeLatex      = mime.Latex
	MIMETypeMarkdown   = mime.Markdown
	MIMETypePDF        = "application/pdf"
	MIMETypePNG        = "image/png"
	MIMETypeSVG        = mime.SVG
	MIMETypeText       = mime.Plain
)

// Display shows a value now. Cells have it without an import. The error is always nil.
func Display(value any) error {
	display.Show(value)
	return nil
}

// Show displays each value now, as if it were the cell's last expression.
func Show(values ...any) { display.Show(values...) }

// MIME shows content in several MIME types, with Jupyter's metadata for each.
func MIME(data, metadata MIMEMap) Data { return Data{Data: data, Metadata: metadata} }

// MakeData shows content of any MIME type: text as a string, an image as bytes.
func MakeData(mimeType string, content any) Data {
	return Data{Data: display.MakeData(mimeType, content)}
}

// MakeData3 is MakeData with the text to show where the content cannot be.
func MakeData3(mimeType, plain string, content any) Data {
	return Data{Data: MIMEMap{mime.Plain: plain, mimeType: content}}
}

// HTML shows a fragment of HTML.
func HTML(html string) Data { return Data{Data: display.HTML(html)} }

// Markdown shows Markdown, with maths between dollar signs.
func Markdown(markdown string) Data { return Data{Data: display.Markdown(markdown)} }

// Latex shows LaTeX, with maths between dollar signs.
func Latex(latex string) Data { return Data{Data: display.Latex(latex)} }

// Math shows one LaTeX formula.
func Math(formula string) Data { return Data{Data: display.Math(formula)} }

// SVG shows an SVG document.
func SVG(svg string) Data { return Data{Data: display.SVG(svg)} }

// PNG shows the bytes of a PNG file.
func PNG(file []byte) Data { return Data{Data: display.PNG(file)} }

// JPEG shows the bytes of a JPEG file.
func JPEG(file []byte) Data { return Data{Data: display.JPEG(file)} }

// PDF shows the bytes of a PDF file.
func PDF(file []byte) Data { return MakeData(MIMETypePDF, file) }

// JavaScript runs a script in the browser.
func JavaScript(script string) Data { return MakeData(MIMETypeJavaScript, script) }

// Image shows an image, or why it cannot be shown.
func Image(picture image.Image) Data { return orError(display.Image(picture)) }

// JSON shows a value as a tree that folds, or why it cannot be shown.
func JSON(value any) Data { return orError(display.JSON(value)) }

func orError(data display.Data, err error) Data {
	if err != nil {
		return MakeData(mime.Plain, err.Error())
	}
	return Data{Data: data}
}
