package lossfile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/coinbet/coinbet/pkg/lossfile"
)

func ExampleRead() {
	losses, err := lossfile.Read("../datasets/data/digits_brier.npy")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(losses)
	// Output: losses of 1079 examples × 50 hypotheses
}

func ExampleDecodeLabelled() {
	log := `{"doc_id": "a", "answer": "4", "metrics": {"wrong": false}}
{"doc_id": "a", "answer": "5", "metrics": {"wrong": true}}
{"doc_id": "b", "answer": "7", "metrics": {"wrong": false}}
{"doc_id": "b", "answer": "7", "metrics": {"wrong": false}}`
	options := lossfile.Options{Loss: "metrics.wrong", Group: "doc_id"}
	losses, labels, err := lossfile.DecodeLabelled(strings.NewReader(log), "log", options)
	fmt.Println(losses, losses.Means(), labels.Values, err)
	// Output: losses of 2 examples × 1 hypotheses [0.25] [a b] <nil>
}

func ExampleRows() {
	rows, err := lossfile.Options{DecimalComma: true, Input: strings.NewReader("loss\n0,25\nNA\n")}.Open("-")
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	fmt.Println(rows.Next())
	_, err = rows.Next()
	fmt.Println(err != nil)
	// Output:
	// [0.25] <nil>
	// true
}
