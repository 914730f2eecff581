// Package specs holds the sweeps behind Figures 1–4 of Jang, Jun, Kuzborskij and Orabona (2023), and one of the game
// for π.
package specs

import "embed"

// Files holds figure1.toml to figure4.toml, and pi.toml.
//
//go:embed *.toml
var Files embed.FS
