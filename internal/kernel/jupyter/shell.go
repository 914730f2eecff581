package jupyter

import (
	"context"
	"unicode/utf8"

	"github.com/coinbet/coinbet/internal/kernel/cell/assist"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

func (k *kernel) serveShell(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-k.queue:
			k.handle(k.shell, r, func(r *request) object {
				if r.kind == "execute_request" {
					return k.execute(ctx, r)
				}
				return k.answerShell(r)
			})
		}
		for ; len(k.backlog) > 0; k.backlog = k.backlog[1:] {
			k.handle(k.shell, k.backlog[0], k.answerShell)
		}
	}
}

// answerShell answers a request without running a cell.
func (k *kernel) answerShell(r *request) object {
	code := r.content.Code
	switch r.kind {
	case "execute_request":
		return object{"status": "aborted", "execution_count": nil} // with a number, the cell would seem to have run
	case "complete_request":
		return k.complete(code, byteOffset(code, r.content.Cursor))
	case "inspect_request":
		data := mime.Bundle{}
		if text := assist.Inspect(k.engine.Session, code, byteOffset(code, r.content.Cursor)); text != "" {
			data[mime.Plain] = text
		}
		return object{"found": len(data) > 0, "data": data, "metadata": object{}}
	case "is_complete_request":
		reply := object{"status": assist.Readiness(k.engine.Session, code)}
		if reply["status"] == "incomplete" {
			reply["indent"] = "\t"
		}
		return reply
	case "history_request":
		return object{"history": r.content.recall(k.history)}
	case "comm_info_request":
		return object{"comms": object{}}
	case "comm_open": // the kernel has no comm targets
		k.publish(r, "comm_close", object{"comm_id": r.content.CommID, "data": object{}})
		return nil
	}
	return k.answerControl(r)
}

func (k *kernel) complete(code string, cursor int) object {
	offset, words := assist.Complete(k.engine.Session, code, cursor)
	start, end := utf8.RuneCountInString(code[:offset]), utf8.RuneCountInString(code[:cursor])
	matches, kinds := []string{}, []object{}
	for _, word := range words {
		matches = append(matches, word.Text)
		kinds = append(kinds, object{"start": start, "end": end, "text": word.Text, "type": word.Kind})
	}
	metadata := object{"_jupyter_types_experimental": kinds}
	return object{"matches": matches, "cursor_start": start, "cursor_end": end, "metadata": metadata}
}

// byteOffset converts a cursor's position, which the protocol counts in characters.
func byteOffset(code string, characters int) int {
	for offset := range code {
		if characters--; characters < 0 {
			return offset
		}
	}
	return len(code)
}
