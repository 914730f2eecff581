package cell

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A parsed cell is sorted into what Go allows at the top of a file, and the statements.
type parsed struct {
	name            string // the file name in positions
	code            string
	lines           []string
	fset            *token.FileSet
	texts           map[*token.File]string
	imports         []*ast.ImportSpec
	decls           []*ast.GenDecl // types and constants
	funcs           []*ast.FuncDecl
	statements      []ast.Stmt
	identifiers     []string
	endsInSemicolon bool // which hides its value
}

// A lexeme is a token of a cell.
type lexeme struct {
	offset int
	token  token.Token
	text   string
	depth  int // the number of brackets that are open after it
}

// scan returns the tokens of some code, up to and with EOF, and the offsets of the brackets that are open at its end.
// It leaves errors to the parser.
func scan(code string) (lexemes []lexeme, open []int) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0)
	for {
		pos, tok, text := s.Scan()
		switch tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, file.Offset(pos))
		case token.RPAREN, token.RBRACK, token.RBRACE:
			open = open[:max(0, len(open)-1)]
		}
		lexemes = append(lexemes, lexeme{file.Offset(pos), tok, text, len(open)})
		if tok == token.EOF {
			return lexemes, open
		}
	}
}

// Unclosed returns the offsets of the brackets that are open at the end of some code, outermost first.
func Unclosed(code string) []int {
	_, open := scan(code)
	return open
}

// parse returns what it could read of a cell, even with an error.
func parse(name, code string) (*parsed, error) {
	c := &parsed{name: name, code: code, lines: strings.Split(code, "\n")}
	c.fset, c.texts = token.NewFileSet(), map[*token.File]string{}
	lexemes, _ := scan(code)
	for _, l := range lexemes[:len(lexemes)-1] {
		if l.token == token.IDENT {
			c.identifiers = append(c.identifiers, l.text)
		}
		c.endsInSemicolon = l.text == ";"
	}
	var firstError error
	read := func(before, text, after string) []ast.Decl {
		text = "package main;" + before + text + after
		file, err := parser.ParseFile(c.fset, "", text, parser.SkipObjectResolution)
		c.texts[c.fset.File(file.FileStart)] = text
		if firstError == nil {
			firstError = err
		}
		return file.Decls
	}
	// What cannot stand in a function's body is read apart, and blanked out of the rest.
	body := []byte(code)
	for len(lexemes) > 0 {
		end := indexOutsideBrackets(lexemes, token.SEMICOLON)
		keyword, from, to := lexemes[0].token, lexemes[0].offset, lexemes[end].offset
		if keyword == token.PACKAGE || keyword == token.IMPORT || declaresFunc(lexemes[:end]) {
			for i := from; i < to; i++ {
				if body[i] != '\n' {
					body[i] = ' '
				}
			}
			if keyword != token.PACKAGE {
				c.addFileLevel(read(program.LineDirective(positionIn(name, code, from)), code[from:to], "\n"))
			}
		}
		lexemes = lexemes[end+1:]
	}
	decls := read("func _() {"+program.LineDirective(positionIn(name, code, 0)), string(body), "\n}")
	if len(decls) == 0 { // the parser gave up
		return c, firstError
	}
	if main, ok := decls[0].(*ast.FuncDecl); ok && main.Body != nil {
		c.addStatements(main.Body.List)
	}
	if firstError == nil && len(decls) > 1 {
		firstError = c.errorAt(decls[0].End()-1, "unexpected }")
	}
	return c, firstError
}

func (c *parsed) addFileLevel(decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			c.funcs = append(c.funcs, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ImportSpec); ok {
					c.imports = append(c.imports, spec)
				}
			}
		}
	}
}

func (c *parsed) addStatements(list []ast.Stmt) {
	for _, statement := range list {
		if decl := declarationIn(statement); decl != nil && decl.Tok != token.VAR {
			c.decls = append(c.decls, decl)
		} else if _, empty := statement.(*ast.EmptyStmt); !empty {
			c.statements = append(c.statements, statement)
		}
	}
}

// constants returns the names of the cell's constants.
func (c *parsed) constants() (names []string) {
	for _, group := range c.decls {
		if group.Tok == token.CONST {
			names = append(names, declaredNames(group)...)
		}
	}
	return names
}

func declarationIn(statement ast.Stmt) *ast.GenDecl {
	if statement, ok := statement.(*ast.DeclStmt); ok {
		decl, _ := statement.Decl.(*ast.GenDecl)
		return decl
	}
	return nil
}

// indexOutsideBrackets returns the index of the first tok outside brackets, or else that of the last lexeme.
func indexOutsideBrackets(lexemes []lexeme, tok token.Token) int {
	for i, l := range lexemes {
		if l.depth == 0 && l.token == tok {
			return i
		}
	}
	return len(lexemes) - 1
}

// declaresFunc tells "func name" and "func (receiver) name(" from a function literal.
func declaresFunc(lexemes []lexeme) bool {
	if len(lexemes) < 2 || lexemes[0].token != token.FUNC {
		return false
	}
	name := indexOutsideBrackets(lexemes, token.RPAREN) + 1
	return lexemes[1].token == token.IDENT ||
		name+1 < len(lexemes) && lexemes[name].token == token.IDENT && lexemes[name+1].token == token.LPAREN
}

// between returns the cell's text from one position to another.
func (c *parsed) between(from, to token.Pos) string {
	file := c.fset.File(from)
	return c.texts[file][file.Offset(from):file.Offset(to)]
}

// withPosition returns the cell's text from one position to another, marked with where it stood.
func (c *parsed) withPosition(from, to token.Pos) string {
	return program.LineDirective(c.fset.Position(from)) + c.between(from, to)
}

func (c *parsed) errorAt(pos token.Pos, format string, args ...any) error {
	return scanner.ErrorList{{Pos: c.fset.Position(pos), Msg: fmt.Sprintf(format, args...)}}
}

func positionIn(name, code string, offset int) token.Position {
	before := code[:offset]
	line, column := 1+strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n')
	return token.Position{Filename: name, Line: line, Column: column}
}
