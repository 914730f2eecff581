package report_test

import (
	"fmt"
	"log"
	"os"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/report"
)

func Example() {
	losses := datasets.BreastCancerBrier()
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))}
	results, err := coinbet.Grid(losses, request, nil, coinbet.CoinBetting, coinbet.Maurer)
	if err != nil {
		log.Fatal(err)
	}
	table, err := report.FromResults(results).Table(report.TableOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table)
	// Output:
	//   n  coinbet           maurer
	// 342  [0.0272, 0.0720]  [0.0143, 0.0955]
	//
	// Interval for the expected loss, rounded outward; δ = 0.05. The best of several methods, picked after seeing them, is no bound at this δ.
}

func ExampleRuns_Widths() {
	losses := datasets.DigitsBrier()
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))}
	results, err := coinbet.Grid(losses, request, coinbet.PowersOfTwo(3, 10))
	if err != nil {
		log.Fatal(err)
	}
	figure, err := report.FromResults(results).Widths()
	if err != nil {
		log.Fatal(err)
	}
	figure.Title = "Digits"
	fmt.Println(figure) // or figure.Save("widths.pdf")
	// Output:
	// Figure of width of the interval against n: coinbet
	// Width of the interval; δ = 0.05.
}

func ExampleTable_Write() {
	result, err := coinbet.Maurer.Bound(datasets.DigitsBrier(),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(50))})
	if err != nil {
		log.Fatal(err)
	}
	table, err := report.FromResults(coinbet.Results{result}).Table(report.TableOptions{Value: report.UpperEnd, Digits: 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := table.Write(os.Stdout, "text"); err != nil {
		log.Fatal(err)
	}
	// Output:
	//    n  maurer
	// 1079  0.129
	//
	// Upper end, rounded up; δ = 0.05.
}
