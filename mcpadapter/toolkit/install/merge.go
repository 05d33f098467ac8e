package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// merge returns config with server in it, and every other byte as it was.
func merge(config []byte, host Host, server Server) ([]byte, error) {
	config = bytes.TrimPrefix(config, []byte("\ufeff"))
	if len(bytes.TrimSpace(config)) == 0 {
		config = []byte("{}\n")
	}
	document, err := hujson.Parse(config)
	if err != nil {
		return nil, err
	}
	members, ok := document.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must hold a JSON object")
	}
	root := object{Object: members, newline: "\n", step: "  "}
	if bytes.Contains(config, []byte("\r\n")) {
		root.newline = "\r\n"
	}
	if len(members.Members) > 0 {
		before := string(members.Members[0].Name.BeforeExtra)
		if step := before[len(strings.TrimRight(before, " \t")):]; step != "" {
			root.step = step
		}
	}

	section := "mcpServers"
	if host == VSCode {
		section = "servers"
	}
	servers, err := root.child(section)
	if err != nil {
		return nil, err
	}
	entry, err := servers.child(server.Name)
	if err != nil {
		return nil, err
	}
	if host != ClaudeDesktop {
		entry.set("type", hujson.String("stdio"))
	}
	entry.set("command", hujson.String(server.Command))
	args := &hujson.Array{}
	for i, arg := range server.Args {
		args.Elements = append(args.Elements, hujson.Value{Value: hujson.String(arg)})
		if i > 0 {
			args.Elements[i].BeforeExtra = hujson.Extra(" ")
		}
	}
	entry.set("args", args)
	// An entry that was remote would keep the host on the old address.
	entry.Members = slices.DeleteFunc(entry.Members, func(m hujson.ObjectMember) bool {
		return nameOf(m) == "url" || nameOf(m) == "headers"
	})
	if !json.Valid(document.Pack()) && json.Valid(config) {
		entry.Members[len(entry.Members)-1].Value.AfterExtra = nil // hujson's mark of a trailing comma
	}
	return document.Pack(), nil
}

// object is a JSON object that knows how its file is laid out.
type object struct {
	*hujson.Object
	newline, step string
	indent        string // of the closing brace
}

func nameOf(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

// find returns the last member with the name, which is the one that hosts use.
func (o object) find(name string) *hujson.Value {
	for i, member := range slices.Backward(o.Members) {
		if nameOf(member) == name {
			return &o.Members[i].Value
		}
	}
	return nil
}

// child returns the object under name, adding it if need be.
func (o object) child(name string) (object, error) {
	if found := o.find(name); found == nil || found.Value.Kind() == 'n' {
		o.set(name, &hujson.Object{})
	}
	members, ok := o.find(name).Value.(*hujson.Object)
	if !ok {
		return object{}, fmt.Errorf("%q must be an object", name)
	}
	return object{Object: members, newline: o.newline, step: o.step, indent: o.indent + o.step}, nil
}

func (o object) set(name string, value hujson.ValueTrimmed) {
	if found := o.find(name); found != nil {
		found.Value = value
		return
	}
	// Comments before the closing brace belong to what is above them.
	comments := strings.TrimRight(string(o.AfterExtra), " \t\r\n")
	o.Members = append(o.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + o.newline + o.indent + o.step), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
	o.AfterExtra = hujson.Extra(o.newline + o.indent)
}
