package mcpadapter

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

// Colours that stay apart for readers who are colour-blind.
const (
	ink   = 0x1f2933
	blue  = 0x3a7ca5
	red   = 0xc8452d
	amber = 0xe8a317
	grey  = 0x8a939b
	pale  = 0xdde2e6
)

// A chartLine is a heading, or a bar whose counts are also written out.
type chartLine struct {
	label    string
	segments []segment
}

type segment struct {
	name   string
	count  int
	colour uint32
}

func (a *adapter) chart(ctx context.Context, _ string) (contents mcp.ResourceContents, err error) {
	err = a.read(ctx, func(run *evidence.Run) (err error) {
		contents.Blob, err = drawChart(chartLines(run), run.Summary.Total)
		return err
	})
	return contents, err
}

func chartLines(run *evidence.Run) []chartLine {
	s, tally := run.Summary, run.Tally()
	title := count(s.Total, "change") + " to vendors' bank accounts"
	if run.UnloggedCount > 0 {
		title += ", and " + count(run.UnloggedCount, "unlogged change")
	}
	lines := []chartLine{
		{label: title},
		{"Status", []segment{{"review", s.Review, red}, {"error", s.Error, grey}, {"normal", s.Normal, blue}}},
		{}, {label: "Results by rule"},
	}
	for _, rule := range run.Rules() {
		of := tally.Rules[rule.ID]
		lines = append(lines, chartLine{rule.ID, []segment{{"fail", of[controls.Fail], red}, {"undetermined", of[controls.Undetermined], amber},
			{"not tested", of[controls.NotTested], grey}, {"pass", of[controls.Pass], blue}, {"n/a", of[controls.NotApplicable], pale}}})
	}
	lines = append(lines, chartLine{}, chartLine{label: "Signals raised"})
	for _, name := range controls.SignalNames() {
		if raised := tally.Signals[name]; raised > 0 {
			lines = append(lines, chartLine{name, []segment{{"", raised, amber}}})
		}
	}
	return lines
}

func drawChart(lines []chartLine, total int) ([]byte, error) {
	const margin, lineHeight, barLeft, barWidth, width = 20, 26, 200, 320, 960
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 14, DPI: 72})
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, 2*margin+lineHeight*len(lines)))
	draw.Draw(picture, picture.Bounds(), image.White, image.Point{}, draw.Src)
	for i, line := range lines {
		top, left := margin+i*lineHeight, barLeft
		var counts []string
		for _, s := range line.segments {
			if s.count > 0 {
				right := left + max(2, s.count*barWidth/total) // a rare exception must stay visible
				draw.Draw(picture, image.Rect(left, top+4, right, top+lineHeight-4), paint(s.colour), image.Point{}, draw.Src)
				left, counts = right, append(counts, strings.TrimSpace(fmt.Sprint(s.count, " ", s.name)))
			}
		}
		for x, text := range map[int]string{margin: line.label, left + 10: strings.Join(counts, ", ")} {
			(&font.Drawer{Dst: picture, Src: paint(ink), Face: face, Dot: fixed.P(x, top+18)}).DrawString(text)
		}
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

func paint(rgb uint32) image.Image {
	return image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff})
}
