// Shop is an MCP server for a product catalogue kept in CSV files.
package main

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/tieout/tieout/examples/internal/companion"
	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

//go:embed data/*.csv
var invented embed.FS

func main() { companion.Main(server()) }

func server() companion.Server {
	var dir, encodingName string
	return companion.Server{
		Name:         "shop",
		Short:        "Serve a product catalogue to an agent over MCP",
		Example:      "  shop\n  shop --data catalogue --encoding cp949",
		Instructions: "Answers questions on products, stock, delivery costs and shipments. Search in the language of the product names. All amounts are in the catalogue's one currency. Nothing here places an order.",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&dir, "data", "", "`folder` with products.csv, sellers.csv and optionally shipments.csv (default: an invented catalogue)")
			flags.StringVar(&encodingName, "encoding", "utf-8", textmatch.EncodingUsage)
		},
		Absolute: map[string]func(string) (string, error){"data": filepath.Abs},
		Register: func(_ context.Context, kit *toolkit.Kit) error {
			files := os.DirFS(dir)
			if dir == "" {
				files, _ = fs.Sub(invented, "data") // fails only on an invalid name
				encodingName = "utf-8"
			}
			encoding, err := textmatch.Encoding(encodingName)
			if err != nil {
				return err
			}
			s := newShop(folder{files, encoding})
			if _, _, err := s.catalog.load(); err != nil {
				return err
			}
			s.register(kit)
			return nil
		},
	}
}
