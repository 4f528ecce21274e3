#!powershell
# GNU General Public License v3.0+ (see LICENSE)

#AnsibleRequires -CSharpUtil Ansible.Basic
#AnsibleRequires -PowerShell ..module_utils.NvmefleetSettings
#AnsibleRequires -PowerShell ..module_utils.NvmefleetState

$spec = @{
    options = @{
        state_dir = @{ type = 'str'; required = $true }
        settings = @{ type = 'str'; required = $true }
        only_look = @{ type = 'bool'; default = $false }
    }
    supports_check_mode = $true
}
$module = [Ansible.Basic.AnsibleModule]::Create($args, $spec)
$stateDir = $module.Params.state_dir
$check = $module.CheckMode -or $module.Params.only_look
$path = [IO.Path]::Combine($stateDir, 'originals.json')
$originals = @{}  # By item.
$changedInBoot = @{}  # By setting, for those that need a boot.
$module.Diff.before = @{}
$module.Diff.after = @{}

function Read-Original {
    $text = Read-BenchText $path
    if ($null -eq $text) { return }
    $saved = ConvertFrom-Json $text
    if ($saved.format -ne 1) { throw "$path has format $($saved.format); this version of nvmefleet.bench reads 1" }
    foreach ($each in $saved.originals.PSObject.Properties) { $originals[$each.Name] = $each.Value }
    foreach ($each in $saved.notes.PSObject.Properties) { $changedInBoot[$each.Name] = $each.Value }
}

function Save-Original {
    if (-not $check) { Write-BenchText $path (ConvertTo-Json @{ format = 1; originals = $originals; notes = $changedInBoot }) }
}

function Update-Item($Setting, $Item, [string]$Present, [string]$Value) {
    $module.Result.changed = -not $module.Params.only_look
    $module.Diff.before[$Item.id] = $Present
    $module.Diff.after[$Item.id] = $Value
    if (-not $originals.ContainsKey($Item.id)) { $originals[$Item.id] = $Present }
    if ($Setting.at_boot) { $changedInBoot[$Setting.name] = $boot }
    Save-Original
    if (-not $check) { Set-BenchItem $Item $Value }
}

function Set-Setting($Setting) {
    # Its state and detail.
    $has = $changed = $false
    foreach ($item in $Setting.items) {
        $present = Get-BenchItem $item
        if ($null -eq $present) { continue }
        $has = $true
        if ($present -eq $item.value) { continue }
        $changed = $true
        Update-Item $Setting $item $present $item.value
        if (-not $check -and (Get-BenchItem $item) -ne $item.value) { return 'failed', "$($item.id) did not change. Does a policy set it?" }
    }
    if (-not $has) { return 'unsupported', 'this version of Windows does not have it' }
    if ($check -and $changed) { return 'would change', '' }
    if ($changedInBoot[$Setting.name] -eq $boot) { return 'pending reboot', '' }
    if ($Setting.name -eq 'page_file' -and (Get-CimInstance -ClassName Win32_PageFileUsage)) { return 'failed', 'Windows still uses a page file' }
    'active', ''
}

function Undo-Setting($Setting) {
    foreach ($item in @($Setting.items | Where-Object { $originals.ContainsKey($_.id) })) {
        $present = Get-BenchItem $item
        if ($item.kind -eq 'plan' -and $present -ne $item.value -and $null -ne $present) {
            Update-Item $Setting $item $item.value $present  # Someone has chosen another since. Ours only goes.
        }
        elseif ($null -eq $present -and $item.kind -in 'service', 'task') {
            return 'unsupported', "$($item.id) was not found, so it was not restored. Its original value stays saved"
        }
        elseif ($present -ne $originals[$item.id] -and ($null -ne $present -or $item.kind -notin 'plan', 'power')) { Update-Item $Setting $item $present $originals[$item.id] }
        $originals.Remove($item.id)
        Save-Original
    }
    if ($changedInBoot[$Setting.name] -eq $boot) { 'pending reboot', '' }
}

try {
    Send-BenchVisit $stateDir
    if (-not $module.Params.only_look) { Assert-BenchIdle $stateDir }
    # The boot's time moves when the clock is set. This count does not.
    $boot = Get-BenchItem @{ kind = 'number'; id = 'SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters\BootId' }
    if (-not $boot) { $boot = "$((Get-CimInstance -ClassName Win32_OperatingSystem).LastBootUpTime.Ticks)" }
    Read-Original
    $settings = ConvertFrom-Json $module.Params.settings
}
catch { $module.FailJson($_.Exception.Message) }

$module.Result.settings = @(
    foreach ($setting in $settings) {
        try {
            if ($setting.wanted) { $state, $detail = Set-Setting $setting } else { $state, $detail = Undo-Setting $setting }
        }
        catch { $state, $detail = 'failed', $_.Exception.Message }
        if ($state) { @{ name = $setting.name; wanted = @('as it was', $setting.shown)[[int]$setting.wanted]; state = $state; detail = $detail } }
    }
)
$module.Result.reboot_required = [bool]@($module.Result.settings | Where-Object { $_.state -eq 'pending reboot' })
$failures = @($module.Result.settings | Where-Object { $_.state -eq 'failed' } | ForEach-Object { "$($_.name) failed: $($_.detail)" })
if ($failures -and -not $module.Params.only_look) { $module.FailJson($failures -join '; ') }
$module.ExitJson()
