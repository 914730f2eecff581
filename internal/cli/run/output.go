package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
)

// stampKey names the metadata in which an executed notebook keeps the digest of its cells. Once the user has edited
// the notebook, the digest no longer fits, and the file is theirs.
const stampKey = "coinbet"

// digestOf returns a digest of what was typed into a notebook.
func digestOf(book *notebook.Notebook) string {
	digest := sha256.New()
	for _, c := range book.Cells {
		if !c.HasTag(injectedTag) {
			fmt.Fprintf(digest, "%q", c.Source)
		}
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

var quotedText = regexp.MustCompile("\"(?:[^\"\\\\\n]|\\\\.)*\"|`[^`]*`")

// destination checks --out before the cells run, and makes it absolute in case they change the folder.
func destination(book *notebook.Notebook, o options) (out overwrite.Target, err error) {
	if o.out == "" {
		return out, nil
	}
	if _, err := os.Stat(filepath.Dir(o.out)); err != nil {
		return out, fmt.Errorf("--out needs a folder that exists: %w", err)
	}
	out.Force = o.force
	out.Ours = func(file string) bool {
		old, err := notebook.Read(file)
		return err == nil && (old.Setting(stampKey, "digest") == digestOf(old) || digestOf(old) == digestOf(book))
	}
	// Any file that a cell or a parameter names may be one that the run reads or stores into.
	for _, setting := range o.parameters {
		_, value, _ := strings.Cut(setting, "=")
		out.Sources = append(out.Sources, value)
	}
	for _, c := range book.Cells {
		for _, quoted := range quotedText.FindAllString(string(c.Source), -1) {
			if text, err := strconv.Unquote(quoted); err == nil && c.Type == "code" {
				out.Sources = append(out.Sources, text)
			}
		}
	}
	if out.Path, err = filepath.Abs(o.out); err != nil {
		return out, err
	}
	return out, out.Check()
}

// write saves an executed notebook. It checks the file again, since the cells may have made it.
func write(book *notebook.Notebook, out overwrite.Target) error {
	book.SetMetadata("kernelspec", map[string]string{
		"name": engine.KernelName, "display_name": engine.DisplayName, "language": engine.Language,
	})
	book.SetMetadata("language_info", engine.LanguageInfo())
	book.SetMetadata(stampKey, map[string]string{"digest": digestOf(book)})
	data, err := book.Encode()
	if err := cmp.Or(err, out.Check()); err != nil {
		return err
	}
	return atomicfile.Write(out.Path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
