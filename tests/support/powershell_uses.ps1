# Print what these scripts use of PowerShell: commands with their parameters, methods, and kinds of syntax.
$trees = $args | ForEach-Object { [Management.Automation.Language.Parser]::ParseFile($_, [ref]$null, [ref]$null) }
$nodes = $trees | ForEach-Object { $_.FindAll({ $true }, $true) }
$own = @($nodes | Where-Object { $_ -is [Management.Automation.Language.FunctionDefinitionAst] }).Name
& {
    foreach ($node in $nodes) {
        $kind = $node.GetType().Name
        "syntax $kind"
        if ($node.Operator) { "operator $($node.Operator)" }
        if ($node.NullConditional -or $node.Background -or $node.CleanBlock) { "syntax of PowerShell 7: $node" }
        if ($kind -eq 'InvokeMemberExpressionAst') { "method $($node.Static ? $node.Expression.TypeName : '').$($node.Member)/$($node.Arguments.Count)" }
        if ($kind -eq 'CommandAst' -and $node.GetCommandName() -notin $own) {
            "command $($node.GetCommandName())"
            $node.CommandElements.ParameterName | Where-Object { $_ } | ForEach-Object { "command $($node.GetCommandName()) -$_" }
        }
    }
} | Sort-Object -Unique
