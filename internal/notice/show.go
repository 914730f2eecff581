package notice

import "html"

// Text returns a line for each notice, to follow a result.
func Text(notices []Notice) (text string) {
	for _, n := range notices {
		text += "\nwarning: " + n.String()
	}
	return text
}

// HTML returns what Text does, for a notebook.
func HTML(notices []Notice) (page string) {
	for _, n := range notices {
		page += "<p><strong>Warning:</strong> " + html.EscapeString(n.String()) + ".</p>\n"
	}
	return page
}
