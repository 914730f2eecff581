package fileflags

import (
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// ReadColumns reads each named column as --loss would.
func (f *Flags) ReadColumns(cmd *cobra.Command, path string, names ...string) (columns []*coinbet.Losses, err error) {
	for _, name := range names {
		f.options.Loss = name
		column, err := f.Read(cmd, path)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}
