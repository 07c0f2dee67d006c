package release

import (
	"math"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
)

// rootOf returns the name that a path such as a.b[c] begins with, or nil.
func rootOf(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return rootOf(e.X)
	case *ast.IndexExpr:
		return rootOf(e.X)
	}
	return nil
}

func isLoopVariable(name *ast.Ident) bool {
	if name == nil {
		return false
	}
	_, ok := name.Scope.(*ast.ForClause)
	return ok
}

// isConstant reports whether a name is a let of a plain value, which nothing can add to.
func isConstant(name *ast.Ident) bool {
	if name == nil {
		return false
	}
	let, ok := name.Node.(*ast.LetClause)
	return ok && isLiteral(let.Expr)
}

// isLiteral reports whether e is a plain value, perhaps marked as the default.
func isLiteral(e ast.Expr) bool {
	if mark, ok := e.(*ast.UnaryExpr); ok && mark.Op == token.MUL {
		e = mark.X
	}
	_, ok := e.(*ast.BasicLit)
	return ok
}

// choicesOf returns the terms of a | b | c.
func choicesOf(e ast.Expr) []ast.Expr {
	if or, ok := e.(*ast.BinaryExpr); ok && or.Op == token.OR {
		return append(choicesOf(or.X), choicesOf(or.Y)...)
	}
	return []ast.Expr{e}
}

// numberOf returns the value of a number as written, or of a product of such.
func numberOf(e ast.Expr) (float64, bool) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return numberOf(e.X)
	case *ast.BinaryExpr:
		x, xOK := numberOf(e.X)
		y, yOK := numberOf(e.Y)
		if e.Op == token.MUL && xOK && yOK {
			return x * y, true
		}
	case *ast.BasicLit:
		var number literal.NumInfo
		if literal.ParseNum(e.Value, &number) != nil {
			return 0, false
		}
		if value, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return value, true
		}
		return math.MaxFloat32, true // a form such as 1Gi
	}
	return 0, false
}
