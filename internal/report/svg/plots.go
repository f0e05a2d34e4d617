package svg

import (
	"slices"
	"strings"

	"github.com/go-analyze/charts"

	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// A plot draws the panels of one band. The gutter is the part of a panel's width that the names take, at its left.
type plot struct {
	widths         [2]int
	gutter, height int
	draw           func(*charts.Painter, doc.Panel) error
}

// axisRoom is what the library's axis takes beside its labels, with the padding.
const axisRoom = 44

var padding = charts.NewBox(0, 14, 24, 0)

func (s *sheet) plotOf(kind doc.ChartKind, band doc.Band) plot {
	groups, series := names(band.Groups), len(band.Panels[0].Series)
	gutter, label := s.widest(normalText, groups...)+axisRoom, 0
	for _, panel := range band.Panels {
		for _, one := range panel.Series {
			label = max(label, s.widest(smallText, labelsOf(one.Data)...))
		}
	}
	switch kind {
	case doc.Bars:
		width, height := gutter+380+label, len(groups)*(16*series+14)+axisRoom
		return plot{[2]int{width, width}, gutter, height, func(p *charts.Painter, panel doc.Panel) error {
			return p.BarChart(bars(panel, groups, label))
		}}
	case doc.HeatMap:
		columns := names(band.Columns)
		tile := max(label, s.widest(smallText, columns...)) + 18
		width, height := gutter+max(tile*series, 120), 22*len(groups)+axisRoom
		return plot{[2]int{width, width}, gutter, height, func(p *charts.Painter, panel doc.Panel) error {
			return p.HeatMapChart(heatMap(panel, groups, columns, label))
		}}
	}
	return plot{[2]int{800, 560}, axisRoom, 260, func(p *charts.Painter, panel doc.Panel) error {
		return p.CandlestickChart(intervals(panel, groups))
	}}
}

func labelsOf(data []doc.Datum) (labels []string) {
	for _, m := range data {
		if m.Label != "" {
			labels = append(labels, strings.TrimSpace(m.Label.String()+"\n"+m.Sub.String()))
		}
	}
	return labels
}

// labelled hands out the labels in turn. The library asks once for each datum that it draws, and does not say for which.
func labelled(data []doc.Datum) charts.SeriesLabel {
	labels := labelsOf(data)
	next := func(int, string, float64) (label string, _ *charts.LabelStyle) {
		label, labels = labels[0], labels[1:]
		return label, nil
	}
	return charts.SeriesLabel{Show: new(true), FontStyle: font(smallText), LabelFormatter: next}
}

func valueOf(m doc.Datum) float64 {
	if m.Label == "" {
		return charts.GetNullValue()
	}
	return m.Value
}

func theme(series ...doc.Series) charts.ColorPalette {
	o := charts.ThemeOption{
		BackgroundColor: charts.ColorTransparent, TextColor: ink, AxisStrokeColor: ink,
		AxisSplitLineColor: charts.ColorFromHex("E4E4E4"),
	}
	for _, s := range series {
		c := colour(s.Colour)
		o.SeriesColors, o.SeriesUpDownColors = append(o.SeriesColors, c), append(o.SeriesUpDownColors, [2]charts.Color{c, c})
	}
	return charts.MakeTheme(o)
}

func scale(panel doc.Panel) []charts.ValueAxisOption {
	return []charts.ValueAxisOption{{Min: &panel.Min, Max: &panel.Max, LabelCount: 5, LabelFontStyle: font(smallText)}}
}

// categories gives the count of labels, or the library would skip some.
func categories(groups []string) charts.CategoryAxisOption {
	return charts.CategoryAxisOption{
		Labels: groups, LabelCount: len(groups), LabelFontStyle: font(normalText), BoundaryGap: new(true),
	}
}

// intervals uses candlesticks, which are the library's boxes with whiskers.
func intervals(panel doc.Panel, groups []string) charts.CandlestickChartOption {
	o := charts.CandlestickChartOption{
		Theme: theme(panel.Series...), Padding: charts.NewBox(0, 34, 24, 0), XAxis: categories(groups), YAxis: scale(panel),
		Legend:      charts.LegendOption{Show: new(false)},
		CandleWidth: 0.13 * float64(len(panel.Series)), CandleMargin: new(0.34), WickWidth: 2,
	}
	for _, s := range panel.Series {
		candles := charts.CandlestickSeries{Label: labelled(s.Data)}
		candles.Label.Offset = charts.OffsetInt{Left: 11, Top: -12}
		for _, m := range s.Data {
			// The library skips a candle whose whisker ends inside its box, if only by an error of rounding.
			candles.Data = append(candles.Data, charts.OHLCData{
				Open: m.Value, Close: m.Most, Low: min(m.Value, m.Low), High: max(m.Most, m.High),
			})
		}
		o.SeriesList = append(o.SeriesList, candles)
	}
	return o
}

// bars turns the groups over, since the library starts at the bottom.
func bars(panel doc.Panel, groups []string, labelWidth int) charts.BarChartOption {
	o := charts.BarChartOption{
		Theme: theme(panel.Series...), Padding: padding, Horizontal: true, CategoryAxis: categories(reversed(groups)),
		ValueAxis: scale(panel), Legend: charts.LegendOption{Show: new(false)},
	}
	o.Padding.Right += labelWidth
	for _, s := range panel.Series {
		data := reversed(s.Data)
		bar := charts.BarSeries{Label: labelled(data)}
		bar.Label.Distance = 9
		for _, m := range data {
			bar.Values = append(bar.Values, valueOf(m))
		}
		o.SeriesList = append(o.SeriesList, bar)
	}
	return o
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func heatMap(panel doc.Panel, groups, columns []string, labelWidth int) charts.HeatMapOption {
	// The library lightens a colour by 0.4 at the most, which makes these nearly white.
	end, base := panel.Max, charts.ColorFromHex("E8603C")
	if panel.Min < 0 {
		end, base = panel.Min, charts.ColorFromHex("459AD9")
	}
	o := charts.HeatMapOption{
		Theme: theme().WithSeriesColors([]charts.Color{base}), Padding: padding, ScaleMinValue: new(0.0), ScaleMaxValue: new(1.0),
		XAxis: charts.HeatMapAxis{Labels: columns, LabelCount: len(columns), LabelFontStyle: font(smallText)},
		YAxis: charts.HeatMapAxis{Labels: groups, LabelCount: len(groups), LabelFontStyle: font(normalText)},
	}
	var data []doc.Datum
	for row := range groups {
		var values []float64
		for _, s := range panel.Series {
			m := s.Data[row]
			m.Value = max(0, m.Value/end)
			data, values = append(data, m), append(values, valueOf(m))
		}
		o.Values = append(o.Values, values)
	}
	o.ValuesLabel = labelled(data)
	o.ValuesLabel.Distance = -labelWidth/2 - 3
	return o
}
