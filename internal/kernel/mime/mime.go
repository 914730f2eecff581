// Package mime turns Go values into the bundles that notebooks show.
package mime

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// The MIME types that a value's own methods can give.
const (
	Plain    = "text/plain"
	HTML     = "text/html"
	Markdown = "text/markdown"
	Latex    = "text/latex"
	SVG      = "image/svg+xml"
)

// A Bundle holds one thing in several MIME types: a string for text, bytes for
// an image, and any value for JSON.
type Bundle map[string]any

// Text returns the bundle's plain text.
func (b Bundle) Text() string {
	text, _ := b[Plain].(string)
	return text
}

// metadataKey is no MIME type. A bundle keeps its metadata under it, such as the width of an image.
const metadataKey = "metadata"

// Content returns the bundle as Jupyter's messages and files hold it, with its data and its metadata apart.
func (b Bundle) Content() map[string]any {
	data, metadata := map[string]any{}, map[string]any{}
	maps.Copy(data, b)
	if given, ok := b[metadataKey].(map[string]any); ok {
		delete(data, metadataKey)
		maps.Copy(metadata, given)
	}
	return map[string]any{"data": data, "metadata": metadata}
}

// A Message is what gophernotes shows. It is a struct without a name, so that any package can return one.
type Message = struct{ Data, Metadata, Transient map[string]any }

func fromMessage(m Message) Bundle {
	bundle := Bundle{}
	maps.Copy(bundle, m.Data)
	if len(m.Metadata) > 0 {
		bundle[metadataKey] = m.Metadata
	}
	return bundle
}

var publisher atomic.Pointer[func(Bundle)]

// SetPublisher says where Publish sends bundles.
func SetPublisher(publish func(Bundle)) { publisher.Store(&publish) }

// Publish shows a bundle under the running cell.
func Publish(bundle Bundle) {
	if publish := publisher.Load(); publish != nil {
		(*publish)(bundle)
	}
}

// Render returns every form in which value shows itself.
func Render(value any) Bundle {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		if _, showsItself := value.(fmt.Stringer); showsItself {
			const message = "<nil>: there is no %v here; see the error of the call that was to make it"
			return Bundle{Plain: fmt.Sprintf(message, v.Type().Elem())}
		}
		return Bundle{Plain: "<nil>"}
	}
	switch value := value.(type) {
	case Bundle:
		return value
	case Message:
		return fromMessage(value)
	case interface{ Render() Message }:
		return fromMessage(value.Render())
	case interface{ SimpleRender() map[string]any }:
		return fromMessage(Message{Data: value.SimpleRender()})
	case *plot.Plot:
		return renderPlot(value)
	}
	bundle := Bundle{Plain: Text(value)}
	if v, ok := value.(interface{ HTML() string }); ok {
		bundle[HTML] = v.HTML()
	}
	if v, ok := value.(interface{ SVG() string }); ok {
		// Jupyter ranks Markdown and LaTeX above SVG: they would hide the picture.
		bundle[SVG] = v.SVG()
		return bundle
	}
	if v, ok := value.(interface{ Markdown() string }); ok {
		bundle[Markdown] = v.Markdown()
	}
	if v, ok := value.(interface{ Latex() string }); ok {
		bundle[Latex] = v.Latex()
	}
	return bundle
}

func renderPlot(p *plot.Plot) Bundle {
	var svg strings.Builder
	canvas, err := p.WriterTo(6*vg.Inch, 4*vg.Inch, "svg")
	if err == nil {
		_, err = canvas.WriteTo(&svg)
	}
	if err != nil {
		return Bundle{Plain: "the plot cannot be drawn: " + err.Error()}
	}
	return Bundle{Plain: strings.TrimSpace("<plot> " + p.Title.Text), SVG: svg.String()}
}

// A slice longer than longestList shows only listEnds elements at each end, so
// that a table of losses does not flood the browser.
const (
	longestList = 100
	listEnds    = 5
)

// Text returns value as plain text.
func Text(value any) string {
	switch value := value.(type) {
	case fmt.Stringer, fmt.Formatter, error:
		return fmt.Sprint(value)
	case mat.Matrix:
		return fmt.Sprint(mat.Formatted(value, mat.Squeeze(), mat.Excerpt(listEnds)))
	}
	list := reflect.ValueOf(value)
	if list.Kind() == reflect.Func {
		return list.Type().String()
	}
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return fmt.Sprintf("%+v", value)
	}
	var elements []string
	for i := 0; i < list.Len(); i++ {
		if i == listEnds && list.Len() > longestList {
			elements = append(elements, fmt.Sprintf("… %d more …", list.Len()-2*listEnds))
			i = list.Len() - listEnds
		}
		elements = append(elements, Text(list.Index(i).Interface()))
	}
	return "[" + strings.Join(elements, " ") + "]"
}
