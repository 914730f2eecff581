"""Jupyter's own test suite, for every feature that the kernel offers."""

import unittest

import jupyter_kernel_test


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "coinbet"
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'import "fmt"\nfmt.Println("hello, world")'
    code_stderr = 'import "log"\nlog.Print("oops")'
    code_generate_error = 'panic("oops")'
    completion_samples = [
        {"text": "display.Ma", "matches": {"MakeData", "Markdown", "Math"}},
        {"text": "disp", "matches": {"display"}},
    ]
    complete_code_samples = ["1", "x := 1", "func f() {\n}", 'import "fmt"']
    incomplete_code_samples = ["for {", "x := 1 +", "func f() {", "s := `raw", "f(1,"]
    invalid_code_samples = ["x := )", "1 2"]
    code_execute_result = [
        {"code": "1 + 2", "result": "3"},
        {"code": '"a" + "b"', "result": "ab"},
        {"code": 'display.HTML("<b>bold</b>")', "mime": "text/html", "result": "<b>bold</b>"},
    ]
    code_display_data = [
        {"code": 'display.Show(display.Math("x^2"))', "mime": "text/latex"},
        {"code": "display.Show(display.PNG([]byte{1}))", "mime": "image/png"},
    ]
    code_history_pattern = "1 + ?"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "display.Show"


unittest.main()
